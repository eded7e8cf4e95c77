// A suite has one dimension, whose values are its tools or its scenarios.
tabs.push({
  name: "Tests",
  applies: (subject) => subject.is_suite && subject.grid,
  count: ({ grid }) => grid.dimensions[0].values.length,
  draw(subject) {
    const [{ dimension, values }] = subject.grid.dimensions;
    const skillsOf = Map.groupBy(subject.skills ?? [], (skill) => skill.cell[dimension]);
    const bugsOf = Map.groupBy(subject.bugs ?? [], (bug) => bug.tool);
    function row({ value }) {
      const skills = skillsOf.get(value) ?? [];
      const test = skills.find((skill) => skill.counterexample) ?? skills.find((skill) => skill.covers) ?? skills[0];
      return [
        test ? link(skillAddress(subject, test), clip(value)) : clip(value),
        badge(test?.counterexample ? "fail" : test?.covers ? test.result : "untested"),
        [
          bugsOf.get(value)?.map((bug) => el("div", {}, link(bugAddress(subject, bug), bug.title))),
          test?.reasons?.map((reason) => el("div", {}, long(reason, 1000))),
        ],
      ];
    }
    const columns = [dimension === "tool" ? "Tool" : "Scenario", "Test", "Bugs and faults"];
    return paged(values, 50, (page) => table(columns, page.map(row)), "Tests");
  },
});
