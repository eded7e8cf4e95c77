// A skill's trace. Only the objections are the verifier's: all else is as the skill records it.

const PURPOSES = {
  setup: "set-up",
  main: "main call",
  read_back: "read-back",
  probe: "probe",
  examiner_setup: "examiner's set-up",
  examiner_check: "examiner's check",
};

const OUTCOMES = { tool_error: "tool error", protocol_error: "protocol error", breakdown: "breakdown" };

const PLAIN_KINDS = {
  user_message: "user",
  assistant_message: "agent",
  act: "call",
  tool_call: "call",
  observe: "answer",
};

// BOOKKEEPING names the members of an edge that mean nothing to the reader of a test or a conversation.
const BOOKKEEPING = /^(capability|message|outcome|server_version|ts|\w+_hash)$/;

const REDACTIONS = {
  full:
    "This trace is fully redacted. Its author chose the profile full, which removes every message, argument, " +
    "result and hash. Only the order of the edges and the names of the tools remain, so it cannot be told from a copy.",
  transcript_pii: "Under the profile transcript_pii, markers stand where secrets and personal data were.",
  secrets: "Under the profile secrets, markers stand where secrets were.",
};

function drawEdge(edge, position, { address, objections, isBlank, isPlain }) {
  const { index, kind, capability, tool_call: call, observation, outcome, purpose, probe, ...rest } = edge;
  const content = observation?.content;
  const isMessage = ["user_message", "assistant_message"].includes(kind) && typeof content === "string";
  const { content: _, remark, ...others } = isMessage ? observation : {};
  const hasRemark = isMessage && kind === "assistant_message" && typeof remark === "string";
  const verdict = objections.find((objection) => objection.verdict === "fail")?.verdict ?? objections[0]?.verdict;
  const called = isPlain && call ? `${asText(call.name)} ${asText(call.arguments)}` : call?.name;
  const preview = called ?? content ?? observation ?? rest.allowed_capability ?? rest.denied_capability;
  const role = isPlain ? phrase(PURPOSES, purpose).replace("examiner's ", "") : phrase(PURPOSES, purpose);
  const title = [
    el("span.muted", {}, isPlain ? `edge\u00a0${position}` : position),
    el("strong", {}, isPlain ? phrase(PLAIN_KINDS, kind) : clip(asText(kind))),
    rest.decision && tag(clip(asText(rest.decision))),
    el("span.muted.grow.preview", {}, clip(asText(preview), 160) || (isBlank && "redacted")),
    purpose && tag([role, probe && `: ${clip(asText(probe)).replaceAll("_", " ")}`]),
    outcome && outcome !== "ok" && tag(phrase(OUTCOMES, outcome)),
    hasRemark && tag("remark"),
    verdict && badge(verdict),
  ];
  const message = () => [
    prose(content),
    hasRemark && el("div.aside", {}, muted("The teacher's remark. Nothing has checked it."), prose(remark)),
    facts(Object.entries(hasRemark ? others : { remark, ...others })),
  ];
  const members = Object.entries({ index: index === position ? undefined : index, capability, outcome, ...rest });
  const body = () => [
    paged(objections, 5, (page) => page.map((objection) => drawObjection(objection))),
    isBlank && muted("The profile full removed this edge's content."),
    call !== undefined && [el("h4", {}, "Call"), block(call)],
    isMessage
      ? message()
      : observation !== undefined && [el("h4", {}, isPlain ? "Answer" : "Observation"), block(observation)],
    facts(members.filter(([name]) => !isPlain || !BOOKKEEPING.test(name))),
    el("p.links", {}, link(address, "Link to this edge")),
  ];
  const isNamed = here().edge === String(position);
  const row = disclosure(title, body, isNamed);
  row.id = `edge-${position}`;
  if (verdict) row.classList.add("marked", toneOf(verdict));
  if (isNamed) landing(row.firstChild);
  row.firstChild.onclick = () => amend({ edge: row.open ? undefined : position });
  return row;
}

function drawTrace(subject, skill, bundle, addressOfEdge = skillAddress) {
  const { edges } = bundle.interaction_trace;
  const profile = bundle.proof.redaction_result?.profile;
  const objections = Map.groupBy(objectionsTo(skill), (objection) => objection.edge);
  const named = here().edge;
  const isPlain = !makesClaim(subject);
  const isRoutine = ({ kind, decision }, position) =>
    kind === "authorize" && decision === "allow" && !objections.has(position) && named !== String(position);
  const shown = [...edges.keys()].filter((position) => !isPlain || !isRoutine(edges[position], position));
  const row = (position) =>
    drawEdge(edges[position], position, {
      address: addressOfEdge(subject, skill, position),
      objections: objections.get(position) ?? [],
      isBlank: profile === "full",
      isPlain,
    });
  return [
    !isPlain && heading(`Trace, ${plural(edges.length, "edge")}`),
    named !== undefined && !edges[Number(named)] && landing(notice(`The trace has no edge ${clip(named)}.`)),
    Object.hasOwn(REDACTIONS, profile) && (profile === "full" ? notice : muted)(REDACTIONS[profile]),
    paged(shown, 25, (page) => page.map(row), isPlain ? "Rows" : "Edges", named && shown.indexOf(Number(named))),
  ];
}
