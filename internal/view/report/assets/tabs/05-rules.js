function ruleResult({ applied, broken, undecided }) {
  if (broken > 0) return "broken";
  if (undecided > 0) return "undecided";
  return applied > 0 ? "kept" : "untested";
}

function ruleTable(subject) {
  const row = (rule) => [
    [
      link(addressOf(subject, "rules", { rule: rule.id }), clip(rule.id)),
      el("small.muted", {}, long(rule.says)),
      rule.hints?.map((hint) => notice("It ", long(hint))),
    ],
    number(rule.applied),
    number(rule.broken),
    number(rule.undecided),
    badge(ruleResult(rule)),
  ];
  const columns = ["Rule", "Applied to", "Broken in", "Undecided", "Result"];
  return [
    paged(subject.rules, 50, (page) => table(columns, page.map(row)), "Rules"),
    muted("The figures count conversations. A rule that applied to none is untested."),
  ];
}

// callList links each call to its place in its conversation. Its noun names its page in the address.
function callList(subject, calls, noun) {
  const skills = new Map(subject.skills.map((skill) => [skill.content_hash, skill]));
  const row = ({ skill, cell, trial, edge, tool, arguments: given, reason }) =>
    el(
      "a.item",
      { href: skillAddress(subject, skills.get(skill), edge) },
      el(
        "span.grow",
        {},
        el("strong", {}, clip(tool ?? "The whole conversation")),
        chips(cell),
        given && el("small.muted.exact", {}, clip(given, 240)),
        reason && el("small.exact", {}, clip(reason, 240)),
      ),
      el("span.chips", {}, trial && tag(`trial ${trial}`), edge !== undefined && tag(`edge ${edge}`)),
    );
  return paged(calls, 10, (page) => page.map(row), noun);
}

function ruleCalls(subject, { id, violations, doubts, broken }) {
  const place = subject.rules.findIndex((rule) => rule.id === id) + 1;
  return [
    broken > 0 && [
      heading(`${clip(id)} is broken by ${plural(violations.length, "call")} in ${plural(broken, "conversation")}`),
      callList(subject, violations, `Rule ${place}, calls`),
    ],
    doubts && [
      heading(`${clip(id)} is undecided in ${plural(doubts.length, "conversation")}`),
      callList(subject, doubts, `Rule ${place}, conversations`),
    ],
  ];
}

function drawRule(subject, rule) {
  const source = parse(subject.charter).rules.find(({ id }) => id === rule.id);
  return [
    backLink(addressOf(subject, "rules"), "All rules"),
    landing(el("h3.title", {}, el("span.grow", {}, long(rule.id, 120)), badge(ruleResult(rule)))),
    facts([
      ["Says", rule.says],
      ["Each", source.each && block(source.each)],
      ["Require", block(source.require)],
      ["With", source.with && block(source.with)],
    ]),
    ruleCalls(subject, rule),
  ];
}

tabs.push({
  name: "Rules",
  applies: (subject) => subject.rules,
  count: (subject) => subject.rules.length,
  draw(subject) {
    const named = subject.rules.find((rule) => rule.id === here().rule);
    if (named) return drawRule(subject, named);
    return [ruleTable(subject), subject.rules.map((rule) => ruleCalls(subject, rule))];
  },
});
