// The results of scenarios as badges, the worst first.
const SCENARIO_RESULTS = { failed: "fail", not_run: "not run", passed: "pass" };

// drawScenario shows a scenario as the charter has it, and marks each step that a skill failed.
function drawScenario(subject, result) {
  const { scenarios } = parse(subject.charter);
  const position = scenarios.findIndex((scenario) => scenario.id === result.id);
  const { goal, setup = [], checks } = scenarios[position];
  const skills = subject.skills?.filter((skill) => skill.cell.scenario === result.id) ?? [];
  const failures = skills.flatMap((skill) => skill.failed_checks?.map((check) => ({ skill, ...check })) ?? []);
  const failure = ({ skill, verdict, message, edge }) =>
    el(
      `p.objection.${toneOf(verdict)}`,
      {},
      long(message, 1000),
      " ",
      edgeLink(subject, skill, edge) || link(skillAddress(subject, skill), "Go to the skill"),
    );
  function step(call, label, pointer) {
    const failed = failures.filter((check) => check.pointer === pointer);
    const card = el(
      "div.card.step",
      {},
      el(
        "h4",
        {},
        el("span", {}, label, " ", call.tool && code(call.tool)),
        failed.length > 0 && badge(failed[0].verdict),
      ),
      call.arguments && block(asText(call.arguments)),
      call.expect && block(call.expect),
      paged(failed, 5, (page) => page.map(failure)),
    );
    return here().step === pointer ? landing(card) : card;
  }
  const steps = (calls, member, noun) =>
    calls.map((call, n) => step(call, `${noun} ${n + 1}`, `/charter/scenarios/${position}/${member}/${n}`));
  return [
    backLink(addressOf(subject, "scenarios"), "All scenarios"),
    landing(el("h3.title", {}, el("span.grow", {}, long(result.id, 120)), badge(SCENARIO_RESULTS[result.status]))),
    failures.length === 0 && result.reasons && notice(bullets(result.reasons.map((reason) => long(reason, 1000)))),
    prose(goal),
    steps(setup, "setup", "Set-up"),
    steps(checks, "checks", "Check"),
    heading(plural(skills.length, "skill")),
    skillList(subject, worstFirst(skills)),
  ];
}

tabs.push({
  name: "Scenarios",
  applies: (subject) => subject.coverage?.scenarios && !subject.is_suite,
  count: ({ coverage }) => coverage.scenarios.length,
  draw(subject) {
    const { scenarios } = subject.coverage;
    const named = subject.charter && scenarios.find((result) => result.id === here().scenario);
    if (named) return drawScenario(subject, named);
    const rank = (result) => Object.keys(SCENARIO_RESULTS).indexOf(result.status);
    const row = ({ id, status, reasons = [] }) => [
      subject.charter ? link(addressOf(subject, "scenarios", { scenario: id }), clip(id)) : clip(id),
      badge(status === "passed" && !subject.charter ? "not checked" : SCENARIO_RESULTS[status]),
      reasons.map((reason) => el("div", {}, long(reason, 1000))),
    ];
    const sorted = scenarios.toSorted((a, b) => rank(a) - rank(b));
    return paged(sorted, 50, (page) => table(["Scenario", "Result", "Why"], page.map(row)), "Scenarios");
  },
});
