function excludedCells(subject, grid, cells) {
  const { manifestation_excludes: patterns = [] } = parse(subject.charter);
  const title = heading(`${plural(cells.length, "cell")} excluded`);
  return [
    here().show === "excluded" ? landing(title) : title,
    muted("The claim and its figures say nothing of these cells. The charter leaves out every cell that has:"),
    paged(patterns, 20, (page) => bullets(page.map(chips))),
    cellTable(subject, grid, cells, "Excluded"),
  ];
}

tabs.push({
  name: "Frontier",
  applies: (subject) => subject.grid && makesClaim(subject),
  count: ({ coverage }) => coverage.cells_total - coverage.cells_covered,
  async draw(subject) {
    const grid = await loadGrid(subject);
    const [tried, untried, excluded] = [TRIED, UNTRIED, EXCLUDED].map((wanted) =>
      grid.cellsWhere((state) => state === wanted),
    );
    const open = tried.concat(untried);
    return [
      open.length === 0
        ? muted("Every cell that the charter claims is covered.")
        : muted(`Cells that no skill covers: ${number(tried.length)} tried, ${number(untried.length)} not tried.`),
      cellTable(subject, grid, open),
      excluded.length > 0 && excludedCells(subject, grid, excluded),
    ];
  },
});
