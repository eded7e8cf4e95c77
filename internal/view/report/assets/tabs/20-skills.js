function drawEdge(edge) {
  const { index, kind, capability, tool_call: call, observation, outcome, ...rest } = edge;
  const text = (value) => (typeof value === "string" ? value : JSON.stringify(value) ?? "");
  const title = [
    el("span.muted", {}, text(index)), el("strong", {}, clip(text(kind))), capability && el("code", {}, clip(text(capability))),
    el("span.muted.grow.preview", {}, clip(text(call?.name ?? observation?.content ?? observation), 160)), outcome && badge(text(outcome)),
    ["examiner_setup", "examiner_check"].includes(rest.purpose) && el("span.muted", {}, clip(rest.purpose)),
  ];
  return disclosure(title, () => [
    call !== undefined && [el("h4", {}, "Call"), block(call)],
    observation !== undefined && [el("h4", {}, "Observation"), block(observation)],
    facts(Object.entries(rest).map(([name, value]) => [clip(name), text(value)])),
  ]);
}

async function drawSkill(skill) {
  const gate = (suffix) => (g) => [[el("code", {}, long(g.id, 80)), el("span.muted", {}, suffix)], badge(g.verdict), long(g.reason ?? g.level ?? "")];
  const bundle = skill.document && parse(await stored(skill.document).text());
  const edges = bundle?.interaction_trace.edges;
  return [
    skill.reasons && el("div.notice", {}, el("strong", {}, "Why it does not cover"), el("ul", {}, skill.reasons.map((reason) => el("li", {}, long(reason, 1000))))),
    facts([["Name", bundle?.manifest.name], ["Description", bundle?.manifest.description], ["Advocate", skill.advocate], ["File", skill.file], ["Hash", el("code", {}, skill.content_hash)]]),
    heading("Gates, recomputed"),
    table(["Gate", "Verdict", "Detail"], [...skill.gates.map(gate("")), ...(skill.charter_gates ?? []).map(gate(" (the charter's)"))]),
    edges
      ? [heading(`Trace, ${plural(edges.length, "edge")}`), paged(edges, 25, (page) => page.map(drawEdge), "Edges")]
      : el("p.notice", {}, "The trace is withheld, because it holds what its redaction profile should have removed."),
  ];
}

function skillRow(skill, open) {
  const title = [
    el("span.grow", {}, el("strong", {}, clip(skill.name)), skill.cell && chips(Object.entries(skill.cell))),
    skill.advocate === "dissent" && badge("dissent"),
    badge(skill.verdict),
    skill.cell && badge(skill.covers ? "covers" : "does not cover"),
  ];
  return disclosure(title, () => drawSkill(skill), open);
}

tabs.push({
  name: "Skills",
  applies: (subject) => subject.skills || (subject.kind === "curriculum" && subject.grid),
  count: ({ skills = [] }) => skills.length,
  draw({ skills = [] }) {
    if (skills.length <= 1) return skills.length ? skillRow(skills[0], true) : muted("The curriculum lists no skill.");
    const filters = {
      All: () => true,
      "Covers its cell": (skill) => skill.covers,
      "Does not cover": (skill) => !skill.covers,
      "Does not pass": (skill) => skill.verdict !== "pass",
      Dissent: (skill) => skill.advocate === "dissent",
    };
    const searchable = (s) => [s.name, s.content_hash, s.reasons, Object.entries(s.cell).map((pair) => pair.join("="))].join(" ").toLowerCase();
    const list = el("div");
    const search = el("input", { type: "search", placeholder: "Name, dimension=value or hash", oninput: update });
    const filter = choice("Show", Object.keys(filters), update);
    function update() {
      const words = search.value.toLowerCase().split(/\s+/);
      const found = skills.filter(filters[filter.control.value]).filter((skill) => words.every((word) => searchable(skill).includes(word)));
      fill(list, found.length ? paged(found, 50, (page) => page.map((skill) => skillRow(skill)), "Skills") : muted("No skill matches."));
    }
    update();
    return [el("div.controls", {}, el("label.grow", {}, "Filter", search), filter), list];
  },
});
