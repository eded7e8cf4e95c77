tabs.push({
  name: "Tools",
  applies: (subject) => subject.kind === "invariant-pack" && subject.document,
  async draw(subject) {
    const pack = parse(await stored(subject.document).text());
    function toolRow({ name, description = "", idempotent, side_effecting: hasEffects, inputSchema, outputSchema }) {
      const title = [
        el("strong", {}, clip(name)),
        el("span.muted.grow.preview", {}, clip(description, 160)),
        idempotent && tag("idempotent"),
        hasEffects !== undefined && tag(hasEffects ? "has side effects" : "no side effects"),
      ];
      return disclosure(title, () => [
        prose(description),
        inputSchema && [el("h4", {}, "Input schema"), block(inputSchema)],
        outputSchema && [el("h4", {}, "Output schema"), block(outputSchema)],
      ]);
    }
    const invariantRow = (invariant) => [
      [long(invariant.invariant_id, 80), el("small.muted", {}, code(invariant.proof_gate))],
      long(invariant.formal_definition ?? ""),
      long(invariant.applies_to_tools.join(", "), 300),
    ];
    return [
      facts([
        ["Server", pack.server_id],
        ["Version", pack.server_version],
        ["Fingerprint", pack.server_fingerprint],
      ]),
      muted("The pack's author states these tools and invariants. Only a curriculum puts them to the test."),
      heading(plural(pack.tools.length, "tool")),
      paged(pack.tools, 50, (page) => page.map(toolRow), "Tools"),
      heading(plural(pack.invariants.length, "invariant")),
      paged(
        pack.invariants,
        50,
        (page) => table(["Invariant", "Definition", "Applies to"], page.map(invariantRow)),
        "Invariants",
      ),
    ];
  },
});
