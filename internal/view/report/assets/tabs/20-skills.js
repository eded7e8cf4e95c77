// The choices of the Show menu, by their names in an address.
const SKILL_FILTERS = [
  { name: undefined, label: "All", isPlain: true, holds: () => true },
  { name: "covers", label: "Covers its cell", holds: (skill) => skill.covers },
  { name: "does-not-cover", label: "Does not cover", holds: (skill) => !skill.covers },
  { name: "does-not-pass", label: "Does not pass", isPlain: true, holds: (s) => s.result !== "pass" || s.plain_reasons },
  { name: "counterexample", label: "Counterexample", holds: (skill) => skill.counterexample },
  { name: "dissent", label: "Dissent", holds: (skill) => skill.advocate === "dissent" },
];

// matcher turns what was typed into a test of a skill. DIMENSION=VALUE asks for exactly that value, and any other
// word may stand anywhere in a skill's text. Double quotes keep spaces inside a word.
function matcher(typed, dimensions) {
  const textOf = (s) =>
    [s.name, s.content_hash, s.tools, s.reasons, Object.entries(s.cell).flat()].join(" ").toLowerCase();
  const tests = (typed.match(/(?:"[^"]*"?|[^\s"])+/g) ?? []).map((quoted) => {
    const word = quoted.replaceAll('"', "");
    const named = dimensions.filter((name) => word.startsWith(`${name}=`));
    if (named.length === 0) return (skill) => textOf(skill).includes(word.toLowerCase());
    return (skill) => named.some((name) => [word, quoted].includes(`${name}=${skill.cell[name]}`));
  });
  return (skill) => tests.every((holds) => holds(skill));
}

function filteredSkills(subject) {
  const { filter: typed = "", show } = here();
  const dimensions = subject.grid.dimensions.map((d) => d.dimension);
  const filters = SKILL_FILTERS.filter((filter) => filter.isPlain || makesClaim(subject));
  const list = el("div");
  const search = el("input", {
    type: "search",
    value: typed,
    placeholder: makesClaim(subject)
      ? 'Name, tool, hash, dimension=value or dimension="two words"'
      : "Name, tool, rule or task=value",
    autocapitalize: "none",
    oninput: change,
  });
  const menu = choice(
    "Show",
    filters.map((filter) => filter.label),
    change,
    Math.max(
      filters.findIndex((filter) => filter.name === show),
      0,
    ),
  );
  const chosen = () => filters[menu.control.selectedIndex];
  function draw() {
    const found = subject.skills.filter(chosen().holds).filter(matcher(search.value, dimensions));
    fill(list, found.length > 0 ? skillList(subject, worstFirst(found)) : muted(`No ${skillNoun(subject)} matches.`));
  }
  function change() {
    amend({ filter: search.value || undefined, show: chosen().name, "skills-page": undefined });
    draw();
  }
  draw();
  return [el("div.controls", {}, el("label.grow", {}, "Filter", search), menu), list];
}

tabs.push({
  name: "Skills",
  applies: (subject) => subject.skills || (subject.kind === "curriculum" && subject.grid),
  label: (subject) => `${capitalized(skillNoun(subject))}s`,
  count: ({ is_suite: isSuite, coverage, skills = [] }) => (isSuite ? coverage.cells_total : skills.length),
  async draw(subject) {
    const { skills = [] } = subject;
    if (skills.length === 0 && !subject.is_suite) return muted("The curriculum lists no skill.");
    const id = here().skill;
    const named = skills.find((skill) => skill.id === id);
    const stale = id && !named && notice("The address names a skill that is not in this subject.");
    if (skills.length === 1 && !subject.is_suite) return [stale, await drawSkill(subject, skills[0])];
    if (!named) return [stale, subject.is_suite ? testTable(subject) : filteredSkills(subject)];
    return [backLink(addressOf(subject, "skills"), `All ${skillNoun(subject)}s`), await drawSkill(subject, named)];
  },
});
