// heatMap counts cells by two dimensions, over all values of the others. A column of -1 means no second dimension.
function heatMap({ dimensions, states, position }, row, column) {
  const [rows, columns] = [dimensions[row].values, dimensions[column]?.values ?? [{ value: "All" }]];
  const [total, tried, covered] = [0, 0, 0].map(() => new Uint32Array(rows.length * columns.length));
  states.forEach((state, cell) => {
    const at = position(cell, row) * columns.length + (column < 0 ? 0 : position(cell, column));
    total[at] += state !== EXCLUDED;
    tried[at] += state === TRIED;
    covered[at] += state === COVERED;
  });
  function square(at) {
    if (!total[at]) return el("td.excluded", {}, "excluded");
    const level = covered[at] === total[at] ? 4 : Math.ceil((3 * covered[at]) / total[at]);
    return el(`td.heat${level}`, {}, el("strong", {}, level === 4 && "✓ ", `${number(covered[at])} / ${number(total[at])}`),
      tried[at] > 0 && el("small", {}, `✕ ${number(tried[at])} tried`));
  }
  const label = (scope) => ({ value }) => el("th", { scope }, long(value, 40));
  return paged(rows, 25, (someRows, top) => paged(columns, 12, (someColumns, left) =>
    el("div.scroll", {}, el("table.heat", {},
      el("tr", {}, el("td"), someColumns.map(label("col"))),
      someRows.map((value, r) => el("tr", {}, label("row")(value), someColumns.map((_, c) => square((top + r) * columns.length + left + c)))))),
  "Columns"), "Rows");
}

function dimensionCard({ dimension, witnessed, values }) {
  const bar = (v) => el("div.bar", {}, el("span", {}, long(v.value, 40)),
    el("progress", { max: v.cells_total || 1, value: v.cells_covered, ariaHidden: "true" }),
    el("span.muted", {}, `${number(v.cells_covered)} / ${number(v.cells_total)}`));
  return el("div.card", {},
    el("h4", {}, clip(dimension), el(`span.badge.${witnessed ? "good" : "warn"}`, {}, witnessed ? "witnessed" : "not checked")),
    paged(values, 10, (page) => page.map(bar)));
}

tabs.push({
  name: "Coverage",
  applies: (subject) => subject.grid,
  async draw(subject) {
    const grid = await loadGrid(subject);
    const names = grid.dimensions.map((d) => clip(d.dimension) + (d.witnessed ? "" : " (asserted, not checked)"));
    const map = el("div");
    const rows = choice("Rows", names, update);
    const columns = choice("Columns", ["None", ...names], update, names.length > 1 ? 2 : 0);
    let [row, column] = [0, -1];
    function update() {
      const before = [row, column];
      [row, column] = [rows.control.selectedIndex, columns.control.selectedIndex - 1];
      if (row === column) [row, column] = before[1] < 0 ? [row, -1] : before.reverse();
      [rows.control.selectedIndex, columns.control.selectedIndex] = [row, column + 1];
      fill(map, heatMap(grid, row, column));
    }
    update();
    return [
      el("div.controls", {}, rows, columns),
      map,
      muted("Each square counts covered cells, over all values of the other dimensions. ✓ all covered. ✕ tried, but not covered."),
      paged(grid.dimensions, 12, (page) => el("div.cards", {}, page.map(dimensionCard)), "Dimensions"),
    ];
  },
});
