tabs.push({
  name: "Scenarios",
  applies: (subject) => subject.coverage?.scenarios,
  count: ({ coverage }) => coverage.scenarios.length,
  draw({ coverage }) {
    const labels = { failed: "fail", not_run: "not run", passed: "pass" };
    const rank = (result) => Object.keys(labels).indexOf(result.status);
    const row = ({ id, status, reasons = [] }) => [long(id, 80), badge(labels[status]), reasons.map((reason) => el("div", {}, long(reason, 1000)))];
    const worstFirst = [...coverage.scenarios].sort((a, b) => rank(a) - rank(b));
    return paged(worstFirst, 50, (page) => table(["Scenario", "Result", "Why"], page.map(row)), "Scenarios");
  },
});
