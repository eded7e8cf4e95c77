tabs.push({
  name: "Dissent",
  applies: (subject) => subject.kind === "curriculum" && subject.grid,
  count: ({ dissent = [] }) => dissent.length,
  draw({ dissent, skills }) {
    if (!dissent) return muted("The curriculum records no dissent.");
    const byHash = new Map(skills.map((skill) => [skill.content_hash, skill]));
    const card = ({ skill, invariant, counter_example: example }) =>
      el("div.card", {},
        el("h4", {}, example ? "Counter-example to " : "Dissent, with no counter-example, on ", clip(invariant)),
        example && block(parse(example)),
        byHash.has(skill) && skillRow(byHash.get(skill)));
    return [
      muted("The advocate's objections, as the curriculum records them. They are not checked, and change no verdict."),
      paged(dissent, 20, (page) => page.map(card)),
    ];
  },
});
