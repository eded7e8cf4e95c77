// The grid, and the lists of cells that the heat map and the frontier lead to.

const [UNTRIED, TRIED, COVERED, EXCLUDED] = [0, 1, 2, 3];

// loadGrid gives each cell's state and skills, and ways from a cell's number to its values.
async function loadGrid({ grid: { dimensions, states: packed }, skills = [], coverage }) {
  const states = new Uint8Array(await unpack(packed).arrayBuffer());
  const strides = [];
  dimensions.reduceRight((stride, { values }, axis) => (strides[axis] = stride) * values.length, 1);
  const position = (cell, axis) => Math.floor(cell / strides[axis]) % dimensions[axis].values.length;
  function cellsWhere(holds) {
    const found = [];
    states.forEach((state, cell) => holds(state, cell) && found.push(cell));
    return found;
  }
  // The verifier lists the trials of every cell that is not excluded, in order.
  const tested = coverage.trials ? cellsWhere((state) => state !== EXCLUDED) : [];
  return {
    dimensions,
    states,
    position,
    cellsWhere,
    skills: Map.groupBy(skills, (skill) => skill.cell_number),
    trials: new Map(tested.map((cell, n) => [cell, coverage.trials.cells[n]])),
    valuesOf: (cell) =>
      Object.fromEntries(dimensions.map((d, axis) => [d.dimension, d.values[position(cell, axis)].value])),
  };
}

// In an address, cell.DIMENSION=VALUE picks the cells that have that value.
const CELL_PREFIX = "cell.";
const cellParameters = (values) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [CELL_PREFIX + name, value]));
const cellsAddress = (subject, values) => addressOf(subject, "coverage", cellParameters(values));

function pickedValues() {
  const picks = Object.entries(here()).filter(([name]) => name.startsWith(CELL_PREFIX));
  return Object.fromEntries(picks.map(([name, value]) => [name.slice(CELL_PREFIX.length), value]));
}

// trialShare gives how many of a cell's trials the bound counts, and how many the cell should have.
const trialShare = (all, cell) => (all.imported ? [cell.clean ?? 0, cell.total] : [cell.passed, all.per_cell]);

const trialOutcome = ({ imported }) =>
  imported ? `${imported.rewards ? "got a reward and " : ""}kept every rule` : "passed";

function cellState(subject, grid, cell) {
  const [state, trials] = [grid.states[cell], grid.trials.get(cell)];
  const skills = grid.skills.get(cell) ?? [];
  const isFalsified = skills.some((skill) => skill.counterexample);
  const isRefused = skills.some((skill) => skill.result === "refused");
  const [passed, due] = trials ? trialShare(subject.coverage.trials, trials) : [];
  const isPartial = passed < due;
  const standing = isRefused ? "refused" : trials?.missing > 0 ? "incomplete" : isPartial ? "partial" : "covered";
  return el(
    "span.chips",
    {},
    isFalsified && badge("counterexample"),
    state === COVERED && (isFalsified ? tag("covered by another skill") : badge(standing)),
    state === TRIED && badge("not covered"),
    state === UNTRIED && tag("not tried"),
    state === EXCLUDED && tag("excluded"),
    trials && tag(`${passed} of ${plural(due, "trial")} ${trialOutcome(subject.coverage.trials)}`),
    trials?.missing > 0 && tag(`${trials.missing} missing`),
  );
}

// missingTrials names the trials of a cell that have no skill.
function missingTrials(subject, grid, cell) {
  if (!grid.trials.get(cell)?.missing) return;
  const listed = new Set(grid.skills.get(cell)?.map((skill) => skill.trial_number));
  const all = Array.from({ length: subject.coverage.trials.per_cell }, (_, n) => n + 1);
  return notice("Trials with no skill: ", long(all.filter((n) => !listed.has(n)).join(", ")), ".");
}

// cellTable has a row for each cell, which leads to the cell and its skills.
function cellTable(subject, grid, cells, noun = "Cells") {
  function row(cell) {
    const [values, count] = [grid.valuesOf(cell), grid.skills.get(cell)?.length ?? 0];
    return el(
      "a.item",
      { href: cellsAddress(subject, values) },
      el("span.grow", {}, chips(values)),
      count > 0 && el("span.muted", {}, plural(count, "skill")),
      cellState(subject, grid, cell),
    );
  }
  return paged(cells, 50, (page) => page.map(row), noun);
}

// drawCells shows the cells that have some values, and their skills.
function drawCells(subject, grid, values) {
  const wanted = Object.entries(values).map(([name, value]) => {
    const axis = grid.dimensions.findIndex((d) => d.dimension === name);
    return [axis, grid.dimensions[axis]?.values.findIndex((v) => v.value === value)];
  });
  const cells = grid.cellsWhere((_, cell) => wanted.every(([axis, n]) => axis >= 0 && grid.position(cell, axis) === n));
  const title = landing(
    el("h3.title", {}, cells.length === 1 ? "The cell" : `${plural(cells.length, "cell")} with`, chips(values)),
  );
  if (cells.length === 0) return [title, notice("The grid has no such cell.")];
  const skills = worstFirst(cells.flatMap((cell) => grid.skills.get(cell) ?? []));
  const isExcluded = cells.every((cell) => grid.states[cell] === EXCLUDED);
  return [
    title,
    cells.length === 1 ? cellState(subject, grid, cells[0]) : cellTable(subject, grid, cells),
    cells.length === 1 && missingTrials(subject, grid, cells[0]),
    heading(plural(skills.length, "skill")),
    skills.length > 0
      ? skillList(subject, skills)
      : muted(isExcluded ? "The charter excludes this from its claim." : "No skill is listed here."),
  ];
}
