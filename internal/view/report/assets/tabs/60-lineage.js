// familyTree gives [curriculum, depth] for the root and every repair of it in the report, each after its parent.
function familyTree(root) {
  const curricula = new Map(
    [...Object.values(view.ancestors), ...view.subjects.filter((s) => s.parent)].map((s) => [s.content_hash, s]),
  );
  const successors = Map.groupBy(curricula.values(), (s) => s.parent);
  const [tree, pending] = [[], [[root, 0]]];
  while (pending.length > 0) {
    const [curriculum, depth] = pending.pop();
    tree.push([curriculum, depth]);
    for (const successor of successors.get(curriculum.content_hash)?.toReversed() ?? [])
      pending.push([successor, depth + 1]);
  }
  return tree;
}

function repairFacts({ repair, parent }) {
  const { name, coverage } = view.ancestors[parent];
  const exclusions = (page) => page.map((cell) => el("div", {}, chips(cell)));
  return facts([
    ["Repairs", name],
    ["Gave up", `${number(repair.cells_given_up)} of ${plural(coverage.cells_total, "cell")}`],
    ["Excluding", repair.exclusions && paged(repair.exclusions, 20, exclusions)],
    ["Also changed", repair.changed?.join(", ")],
    [
      "Still claims",
      repair.counterexamples_kept ? `The cells of ${plural(repair.counterexamples_kept, "counterexample")}` : "",
    ],
    ["Rationale", repair.rationale],
  ]);
}

tabs.push({
  name: "Lineage",
  applies: (subject) => subject.parent,
  count: (subject) => lineage(subject).length - 1,
  draw(subject) {
    function card([s, depth]) {
      const box = el(
        "div.card.generation",
        { ariaCurrent: s.content_hash === subject.content_hash },
        el("h4", {}, link(addressOf(s), clip(s.name, 120)), s.status !== "verified" && [" ", badge(s.status)]),
        muted(
          `${number(s.coverage.cells_covered)} of ${plural(s.coverage.cells_total, "cell")} covered `,
          el("code", {}, s.content_hash),
        ),
        s.parent && repairFacts(s),
        disposition(s),
      );
      box.style.setProperty("--depth", depth);
      return box;
    }
    return [
      muted(
        "Each ancestor is present and really falsified, and no repair reuses its evidence. ",
        "A rationale is its author's own word.",
      ),
      paged(familyTree(lineage(subject)[0]), 20, (page) => page.map(card)),
    ];
  },
});
