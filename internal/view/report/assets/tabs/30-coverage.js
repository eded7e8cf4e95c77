// tallies counts, for each square of the heat map, its cells, trials and skills that fall short.
function tallies(trials, grid, squares, squareOf) {
  const names = ["cells", "tried", "covered", "counterexamples", "notPassing", "trialsPassed", "trialsDue", "missing"];
  const sums = Object.fromEntries(names.map((name) => [name, new Uint32Array(squares)]));
  grid.states.forEach((state, cell) => {
    const at = squareOf(cell);
    sums.cells[at] += state !== EXCLUDED;
    sums.tried[at] += state === TRIED;
    sums.covered[at] += state === COVERED;
  });
  for (const [cell, counts] of grid.trials) {
    const [passed, due] = trialShare(trials, counts);
    sums.trialsPassed[squareOf(cell)] += passed;
    sums.trialsDue[squareOf(cell)] += due;
    sums.missing[squareOf(cell)] += counts.missing;
  }
  for (const skill of [...grid.skills.values()].flat()) {
    if (skill.result !== "pass")
      sums[skill.counterexample ? "counterexamples" : "notPassing"][squareOf(skill.cell_number)]++;
  }
  return (at) => Object.fromEntries(names.map((name) => [name, sums[name][at]]));
}

// square gives the class and the lines of one square. It is green only if its skills pass and no trial is missing.
function square({ cells, tried, covered, counterexamples, notPassing, trialsPassed, trialsDue, missing }) {
  if (cells === 0) return ["excluded", ["excluded"]];
  const [done, total] = trialsDue ? [trialsPassed, trialsDue] : [covered, cells];
  const level = done === total ? 4 : Math.ceil((3 * done) / total);
  const shade = counterexamples > 0 ? "bad" : notPassing + missing > 0 ? "warn" : `heat${level}`;
  return [
    shade,
    [
      el("strong", {}, shade === "heat4" && "✓ ", `${number(done)} / ${number(total)}`),
      counterexamples > 0 && el("small", {}, `✕ ${plural(counterexamples, "counter\u00adexample")}`),
      notPassing > 0 && el("small", {}, `! ${number(notPassing)} not passing`),
      missing > 0 && el("small", {}, `! ${number(missing)} missing`),
      tried > 0 && counterexamples === 0 && el("small", {}, `✕ ${number(tried)} tried`),
    ],
  ];
}

// heatMap counts cells by two dimensions, over all values of the others. A column of -1 means no second dimension.
function heatMap(subject, grid, row, column) {
  const [down, across] = [grid.dimensions[row], grid.dimensions[column]];
  const columns = across?.values ?? [{ value: "All" }];
  const tallyOf = tallies(
    subject.coverage.trials,
    grid,
    down.values.length * columns.length,
    (cell) => grid.position(cell, row) * columns.length + (across ? grid.position(cell, column) : 0),
  );
  function linkedSquare(r, c) {
    const values = { [down.dimension]: down.values[r].value, ...(across && { [across.dimension]: columns[c].value }) };
    const [shade, lines] = square(tallyOf(r * columns.length + c));
    return el(`td.${shade}`, {}, link(cellsAddress(subject, values), lines));
  }
  const label =
    (scope) =>
    ({ value }) =>
      el("th", { scope }, long(value, 40));
  const part = (someRows, top, someColumns, left) =>
    el(
      "div.scroll",
      {},
      el(
        "table.heat",
        {},
        el("tr", {}, el("td"), someColumns.map(label("col"))),
        someRows.map((value, r) =>
          el(
            "tr",
            {},
            label("row")(value),
            someColumns.map((_, c) => linkedSquare(top + r, left + c)),
          ),
        ),
      ),
    );
  const [labelWidth, squareWidth] = [110, 85]; // in pixels, with a little to spare
  const columnsShown = Math.max(Math.floor((panel.clientWidth - labelWidth) / squareWidth), 3);
  return paged(
    down.values,
    25,
    (someRows, top) =>
      paged(columns, columnsShown, (someColumns, left) => part(someRows, top, someColumns, left), "Columns"),
    "Rows",
  );
}

function dimensionCard(subject, { dimension, witnessed, values }) {
  const falsified = new Set(
    subject.skills?.filter((skill) => skill.counterexample).map((skill) => skill.cell[dimension]),
  );
  const short = [
    ...(subject.coverage.trials?.cells.filter((cell) => cell.missing > 0) ?? []),
    ...(subject.skills?.filter((skill) => skill.result !== "pass") ?? []),
  ];
  const doubtful = new Set(short.map(({ cell }) => cell[dimension]));
  const bar = ({ value, cells_total: total, cells_covered: covered }) =>
    el(
      `a.bar.${falsified.has(value) ? "bad" : doubtful.has(value) ? "warn" : "good"}`,
      { href: cellsAddress(subject, { [dimension]: value }) },
      el("span", {}, clip(value, 40)),
      el("progress", { max: total || 1, value: covered, ariaHidden: "true" }),
      el("span.muted", {}, falsified.has(value) && "✕ ", `${number(covered)} / ${number(total)}`),
    );
  return el(
    "div.card",
    {},
    el("h4", {}, clip(dimension), badge(witnessed ? "witnessed" : "not checked")),
    paged(values, 10, (page) => page.map(bar)),
  );
}

// chosenHeatMap is a heat map with menus for its dimensions. Choosing the other menu's dimension swaps the two.
function chosenHeatMap(subject, grid) {
  const labels = grid.dimensions.map((d) => clip(d.dimension) + (d.witnessed ? "" : " (asserted, not checked)"));
  const axisNamed = (name) => grid.dimensions.findIndex((d) => d.dimension === name);
  let row = Math.max(axisNamed(here().rows), 0);
  let column = here().columns === undefined && labels.length > 1 ? 1 : axisNamed(here().columns);
  if (column === row) column = -1;
  const map = el("div", {}, heatMap(subject, grid, row, column));
  const [rows, columns] = [
    choice("Rows", labels, change, row),
    choice("Columns", ["None", ...labels], change, column + 1),
  ];
  function change() {
    const before = [row, column];
    [row, column] = [rows.control.selectedIndex, columns.control.selectedIndex - 1];
    if (row === column) [row, column] = before[1] < 0 ? [row, -1] : before.reverse();
    [rows.control.selectedIndex, columns.control.selectedIndex] = [row, column + 1];
    const [down, across = ""] = [row, column].map((axis) => grid.dimensions[axis]?.dimension);
    amend({ rows: down, columns: across, "rows-page": undefined, "columns-page": undefined });
    fill(map, heatMap(subject, grid, row, column));
  }
  return [el("div.controls", {}, rows, columns), map];
}

tabs.push({
  name: "Coverage",
  // An import needs the map only if a task has several trials, or none.
  applies: (subject) =>
    subject.grid && (makesClaim(subject) || subject.coverage.trials?.cells.some((c) => c.total > 1 || c.missing)),
  async draw(subject) {
    const [grid, picked] = [await loadGrid(subject), pickedValues()];
    if (Object.keys(picked).length > 0)
      return [backLink(addressOf(subject, "coverage"), "Heat map"), drawCells(subject, grid, picked)];
    return [
      chosenHeatMap(subject, grid),
      muted(
        "Each square counts ",
        subject.coverage.trials ? `trials that ${trialOutcome(subject.coverage.trials)}, ` : "covered cells, ",
        "over all values of the other dimensions, and leads to its cells and skills. ",
        "It is red if a skill there fails the gate of record, and amber if one does not pass for another reason ",
        "or a trial is missing.",
      ),
      paged(
        grid.dimensions,
        12,
        (page) =>
          el(
            "div.cards",
            {},
            page.map((d) => dimensionCard(subject, d)),
          ),
        "Dimensions",
      ),
    ];
  },
});
