// A skill as a row of a list, and in full.

// worstFirst puts the counterexamples first, and then the other skills that fall short.
function worstFirst(skills) {
  const rank = (skill) => (skill.counterexample ? 0 : skill.result !== "pass" ? 1 : !skill.covers ? 2 : 3);
  return skills.toSorted((a, b) => rank(a) - rank(b));
}

// skillNoun is what the reader calls a subject's skills.
const skillNoun = (subject) => (subject.is_suite ? "test" : isImport(subject) ? "conversation" : "skill");

// plainResult sums up a test or a conversation in one word.
function plainResult({ result, covers, rating }, { is_suite: isSuite }) {
  if (result !== "pass") return result;
  if (!covers) return isSuite ? "untested" : "fail";
  return ["hollow", "untested"].includes(rating) ? rating : result;
}

function skillBadges(subject, skill) {
  const trial = skill.trial_number && tag(`trial ${skill.trial_number}`);
  if (!makesClaim(subject)) return el("span.chips", {}, trial, badge(plainResult(skill, subject)));
  return el(
    "span.chips",
    {},
    trial,
    skill.advocate === "dissent" && tag("dissent"),
    badge(skill.result),
    skill.counterexample && badge("counterexample"),
    !skill.counterexample && skill.cell && !skill.covers && badge("does not cover"),
    skill.covers && skill.result !== "refused" && badge("covers"),
  );
}

function missedNames({ gates, charter_gates: own = [] }) {
  const missed = [...gates, ...own].filter((gate) => gate.verdict !== "pass");
  return clip(missed.map((gate) => gate.id).join(", "), 160);
}

function skillRow(subject, skill) {
  const missed = makesClaim(subject)
    ? missedNames(skill) && `Does not pass ${missedNames(skill)}`
    : clip(skill.plain_reasons?.join("; ") ?? "", 240);
  return el(
    "a.item",
    { href: skillAddress(subject, skill) },
    el(
      "span.grow",
      {},
      el("strong", {}, clip(skill.name)),
      skill.cell && chips(skill.cell),
      missed && el("small.muted", {}, missed),
      !missed && skill.findings && el("small.muted.exact", {}, clip(skill.findings[0].reason, 240)),
    ),
    skillBadges(subject, skill),
  );
}

const skillList = (subject, skills, noun = "Skills") =>
  paged(skills, 50, (page) => page.map((skill) => skillRow(subject, skill)), noun);

const edgeLink = (subject, skill, edge) =>
  edge !== undefined && link(skillAddress(subject, skill, edge), `Go to edge ${edge}`);

// objectionsTo lists what the verifier holds against a skill, each with the position of its edge if it has one.
// A finding that only repeats another objection is left out.
function objectionsTo({ faults = [], findings = [], failed_checks: checks = [] }) {
  const own = [
    ...faults,
    ...checks.map(({ step, verdict, message, edge }) => ({
      by: step ?? "gate.goal_met",
      verdict,
      reason: message,
      edge,
    })),
  ];
  const isNew = (found) => !own.some(({ edge, reason }) => edge === found.edge && found.reason.includes(reason));
  return [...findings.filter(isNew), ...own];
}

const drawObjection = ({ by, verdict, reason }, ...after) =>
  el(`p.objection.${toneOf(verdict)}`, {}, !reason.startsWith(by) && [code(by), ": "], long(reason, 1000), " ", after);

function failedCheck(subject, skill, check) {
  const step =
    check.pointer &&
    !subject.is_suite &&
    addressOf(subject, "scenarios", { scenario: skill.cell.scenario, step: check.pointer });
  return el(
    `div.objection.${toneOf(check.verdict)}`,
    {},
    el("p", {}, badge(check.verdict), " ", long(check.message, 1000)),
    el(
      "p.links",
      {},
      skill.document && edgeLink(subject, skill, check.edge),
      step && link(step, "Go to the scenario's step"),
    ),
  );
}

function gateTable(subject, skill) {
  const expressions = new Map(subject.charter && parse(subject.charter).gates?.map((gate) => [gate.id, gate.expr]));
  const objections = objectionsTo(skill);
  const fault = ({ reason, edge }) =>
    el("div", {}, long(reason), " ", skill.document && edgeLink(subject, skill, edge));
  function detail({ id, verdict, reason, level }) {
    if (id === "gate.goal_met" && skill.failed_checks) return "See the failed checks above.";
    const faults = objections.filter((objection) => objection.by === id);
    if (faults.length > 0) return paged(faults, 5, (page) => page.map(fault));
    return (
      (reason ?? level) && [
        long(reason ?? level),
        verdict !== "pass" && expressions.has(id) && block(expressions.get(id)),
      ]
    );
  }
  const row = (isOwn) => (gate) => [
    [
      code(gate.id),
      " ",
      isOwn && tag("the charter's"),
      " ",
      gate.id === subject.coverage?.gate_of_record && tag("of record"),
    ],
    badge(gate.verdict),
    detail(gate),
  ];
  return table(
    ["Gate", "Verdict", "Detail"],
    [...(skill.charter_gates ?? []).map(row(true)), ...skill.gates.map(row(false))],
  );
}

// dissentOn words the advocate's objections. A counter-example may be any object, so what is not known is listed.
function dissentOn(subject, skill) {
  function finding(found) {
    if (typeof found?.summary !== "string") return long(asText(found));
    const edge = asText(found.citation).match(/^edge (\d+)$/i)?.[1];
    const cited = edge && skill.document ? edgeLink(subject, skill, edge) : clip(asText(found.citation));
    return [
      long(found.summary),
      " ",
      makesClaim(subject) && [found.severity, found.lens].map((word) => word && [tag(clip(asText(word))), " "]),
      cited,
    ];
  }
  function objection(json) {
    const { rationale, summary, findings = [], ...rest } = parse(json);
    const listed = [findings].flat();
    const isNew = (text) => text && !listed.some((found) => found?.summary === text);
    return [
      isNew(rationale) && prose(asText(rationale)),
      isNew(summary) && [rationale && el("h4", {}, "Counter-example"), prose(asText(summary))],
      listed.length > 0 && paged(listed, 20, (page) => bullets(page.map(finding))),
      makesClaim(subject) && paged(Object.entries(rest), 20, facts),
    ];
  }
  return el(
    "div.aside",
    {},
    makesClaim(subject)
      ? muted("The advocate dissents. This is not checked, and changes no verdict.")
      : muted("A warning, as recorded. It fails nothing."),
    skill.dissent ? paged(skill.dissent, 5, (page) => page.map(objection)) : prose("No reason is recorded."),
  );
}

const HOLLOW =
  "Its calls work but show nothing. Give it an example that finds data, or a scenario that checks its effect.";

const HANDOVERS = {
  unsure: "was not confident enough",
  unavailable: "did not answer",
  no_skill: "made no skill",
  not_covered: "made a skill that did not cover the cell",
};

// provenance gives the facts that a skill records of its own making. Another producer's evidence may hold anything.
function provenance(evidence) {
  const handovers = [evidence?.handed_on ?? []].flat();
  const handover = (earlier) => [code(asText(earlier?.model)), " ", phrase(HANDOVERS, earlier?.reason)];
  return [
    ["Model", evidence?.model],
    ["Handed on", handovers.length > 0 ? paged(handovers, 20, (page) => bullets(page.map(handover))) : undefined],
    ["Given the skill", evidence?.skill?.name],
    ["Trial", evidence?.trial],
  ];
}

async function drawSkill(subject, skill) {
  const bundle = skill.document && parse(await stored(skill.document).text());
  const checks = skill.failed_checks ?? [];
  const isPlain = !makesClaim(subject);
  const reasons = ((isPlain ? skill.plain_reasons : skill.reasons) ?? []).filter(
    (_, n) => checks.length === 0 || !skill.reasons[n].startsWith("gate.goal_met "),
  );
  const finding = (found) => drawObjection(found, skill.document && edgeLink(subject, skill, found.edge));
  const name = subject.is_suite ? Object.values(skill.cell)[0] : skill.name;
  const title = el(
    "h3.title",
    {},
    el("span.grow", {}, long(name, 120)),
    isImport(subject) && chips(skill.cell),
    skillBadges(subject, skill),
  );
  const cell = skill.cell && el("a.plain", { href: cellsAddress(subject, skill.cell) }, chips(skill.cell));
  const machinery = () => [
    facts([
      ["Name", bundle?.manifest.name],
      ["Description", bundle?.manifest.description],
      ["Cell", isPlain ? undefined : cell],
      ...provenance(bundle?.evidence),
      ["Advocate", skill.advocate],
      ["File", skill.file],
      ["Hash", code(skill.content_hash)],
    ]),
    heading("Gates, recomputed"),
    gateTable(subject, skill),
  ];
  const trace = bundle
    ? drawTrace(subject, skill, bundle)
    : notice("The trace is withheld, because it holds what its redaction profile should have removed.");
  // A broken rule or a failed check shows on its call.
  const hasFailedGate = [...skill.gates, ...(skill.charter_gates ?? [])].some(
    ({ id, verdict }) => verdict !== "pass" && !["gate.rules", "gate.goal_met"].includes(id),
  );
  return [
    here().skill ? landing(title) : title,
    skill.findings && [el("h4", {}, "Findings"), paged(skill.findings, 20, (page) => page.map(finding))],
    (reasons.length > 0 || checks.length > 0) && [
      el("h4", {}, isPlain ? "Why it does not pass" : "Why it does not cover"),
      paged(checks, 20, (page) => page.map((check) => failedCheck(subject, skill, check))),
      reasons.length > 0 && notice(bullets(reasons.map((reason) => long(reason, 1000)))),
    ],
    skill.covers &&
      missedNames(skill) &&
      notice(
        `It does not pass ${missedNames(skill)}. `,
        "It still covers its cell, because the charter does not ask that for coverage.",
      ),
    skill.advocate === "dissent" && dissentOn(subject, skill),
    skill.rating === "hollow" && notice(HOLLOW),
    isPlain ? [trace, disclosure("How the evidence was checked", machinery, hasFailedGate)] : [machinery(), trace],
  ];
}
