const bugAddress = (subject, bug, edge) => addressOf(subject, "bugs", { bug: bug.id, edge });

function drawBug(subject, bug) {
  const call = ({ edge, tool, arguments: given }, n) =>
    el(
      "a.item",
      { href: bugAddress(subject, bug, edge) },
      el(
        "span.grow",
        {},
        el("strong", {}, `${n + 1}. `, clip(tool)),
        el("small.exact", {}, given),
        el("small.muted.exact", {}, "→ ", bug.answers[n]),
      ),
      el("span.chips", {}, bug.edges.includes(edge) && tag("shows it"), tag(`edge ${edge}`)),
    );
  return [
    el("h3", {}, link(bugAddress(subject, bug), bug.title)),
    bug.calls.map(call),
    facts([
      ["Expected", bug.expected],
      ["Seen", bug.seen],
    ]),
  ];
}

tabs.push({
  name: "Bugs",
  applies: (subject) => subject.bugs,
  count: (subject) => subject.bugs.length,
  async draw(subject) {
    const named = subject.bugs.find((bug) => bug.id === here().bug);
    if (!named) {
      return [
        muted("Worst first. Each was recomputed from its calls, which begin on a fresh server."),
        paged(subject.bugs, 20, (page) => page.map((bug) => drawBug(subject, bug)), "Bugs"),
      ];
    }
    const bundle = named.document && parse(await stored(named.document).text());
    return [
      backLink(addressOf(subject, "bugs"), "All bugs"),
      drawBug(subject, named),
      bundle
        ? drawTrace(subject, named, bundle, bugAddress)
        : notice("The trace is withheld, because it holds what its redaction profile should have removed."),
    ];
  },
});
