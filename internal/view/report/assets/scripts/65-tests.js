// testTable has a row for each value of a suite's one dimension: its tools or its scenarios.
function testTable(subject) {
  const [{ dimension, values }] = subject.grid.dimensions;
  const skillsOf = Map.groupBy(subject.skills ?? [], (skill) => skill.cell[dimension]);
  const bugsOf = Map.groupBy(subject.bugs ?? [], (bug) => bug.tool);
  function row({ value }) {
    const skills = skillsOf.get(value) ?? [];
    const test = skills.find((skill) => skill.counterexample) ?? skills.find((skill) => skill.covers) ?? skills[0];
    return [
      test ? link(skillAddress(subject, test), clip(value)) : clip(value),
      badge(bugsOf.has(value) ? "bug" : test ? plainResult(test, subject) : "untested"),
      [
        bugsOf.get(value)?.map((bug) => el("div", {}, link(bugAddress(subject, bug), bug.title))),
        test?.plain_reasons?.map((reason) => el("div", {}, long(reason, 1000))),
        test?.rating === "hollow" && HOLLOW,
        test?.advocate === "dissent" && dissentOn(subject, test),
      ],
    ];
  }
  const columns = [capitalized(dimension), "Test", "Bugs and warnings"];
  return paged(values, 50, (page) => table(columns, page.map(row)), "Tests");
}
