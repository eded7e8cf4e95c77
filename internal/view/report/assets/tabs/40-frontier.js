tabs.push({
  name: "Frontier",
  applies: (subject) => subject.grid,
  count: ({ coverage }) => coverage.cells_total - coverage.cells_covered,
  async draw(subject) {
    const { dimensions, states, position } = await loadGrid(subject);
    const [tried, untried] = [[], []];
    states.forEach((state, cell) => (state === TRIED && tried.push(cell)) || (state === UNTRIED && untried.push(cell)));
    if (!tried.length && !untried.length) return muted("Every cell is covered.");
    const row = (cell) => [
      ...dimensions.map(({ values }, axis) => long(values[position(cell, axis)].value, 80)),
      states[cell] === TRIED ? badge("tried") : el("span.muted", {}, "not tried"),
    ];
    return [
      muted(`Cells that no skill covers: ${number(tried.length)} tried, ${number(untried.length)} not tried.`),
      paged(tried.concat(untried), 50, (page) => table([...dimensions.map((d) => clip(d.dimension)), "State"], page.map(row)), "Cells"),
    ];
  },
});
