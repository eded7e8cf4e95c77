tabs.push({
  name: "Charter",
  applies: (subject) => subject.charter && makesClaim(subject),
  draw({ charter: json, coverage, grid }) {
    const charter = parse(json);
    const dimension = ({ dimension, values, witness }, axis) => [
      long(dimension, 80),
      long(values.join(", "), 300),
      [grid.dimensions[axis].witnessed ? "Witnessed" : "Asserted, not checked", witness && block(witness)],
    ];
    return [
      facts([
        ["Name", charter.name ?? charter.charter_id],
        ["Description", charter.description],
        ["Invariant", charter.invariant_ref.invariant_id],
        ["Definition", charter.invariant_ref.formal_definition],
        ["Gate of record", el("code", {}, long(coverage.gate_of_record))],
        ["Model", charter.model],
        ["Body", charter.body],
        ["Budget", chips(charter.budget)],
        ["Rubric", chips(charter.rubric)],
        ["Hash", el("code", {}, coverage.charter_ref)],
      ]),
      heading("Dimensions"),
      paged(
        charter.manifestation_space.map((d, axis) => [d, axis]),
        50,
        (page) =>
          table(
            ["Dimension", "Values", "Label"],
            page.map((d) => dimension(...d)),
          ),
      ),
      charter.gates?.length > 0 && [
        heading("The charter's own gates"),
        paged(charter.gates, 50, (page) =>
          table(
            ["Gate", "Expression"],
            page.map((gate) => [long(gate.id, 80), block(gate.expr)]),
          ),
        ),
      ],
      disclosure("The whole charter", () => block(charter)),
    ];
  },
});
