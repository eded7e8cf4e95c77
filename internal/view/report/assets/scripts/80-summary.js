// What stands above the tabs: a subject's disposition, its figures and its run.

// An import holds conversations that another harness ran.
const isImport = (subject) => subject.coverage?.trials?.imported;

// Whoever tests a server or checks traces has made no claim, and is shown their calls and not how they are judged.
const makesClaim = (subject) => !subject.is_suite && !isImport(subject);

function figures(subject) {
  const { kind, coverage: c, skills } = subject;
  const figure = (value, ...label) => el("div.figure", {}, el("strong", {}, value), el("span.muted", {}, label));
  const share = (part, whole) => `${number(part)} / ${number(whole)}`;
  const excluded = c.cells_excluded > 0 &&
    subject.grid && [
      ", ",
      link(addressOf(subject, "frontier", { show: "excluded" }), `${number(c.cells_excluded)}\u00a0excluded`),
    ];
  const missing = c.trials?.cells.reduce((sum, cell) => sum + cell.missing, 0);
  const best = figure(c.best_reachable_bound.toFixed(3), "best bound within budget");
  if (kind === "charter") return el("div.figures", {}, figure(number(c.cells_total), "cells", excluded), best);
  if (subject.is_suite) return; // the banner has its outcome
  if (isImport(subject)) {
    if (subject.rules?.every((rule) => ruleResult(rule) === "untested")) return; // nothing was kept
    const { imported, passed, total } = c.trials;
    return el(
      "div.figures",
      {},
      figure(
        share(imported.clean, total),
        `conversations ${imported.rewards ? "were rewarded and " : ""}kept every rule`,
        missing > 0 && `, ${number(missing)}\u00a0missing`,
      ),
      imported.rewards && figure(share(passed, total), "rewarded, by the submitter's word"),
    );
  }
  return el(
    "div.figures",
    {},
    figure(c.wilson_lower_bound.toFixed(3), "Wilson lower bound", c.trials && " on the pass rate"),
    figure(share(c.cells_covered, c.cells_total), "cells covered", excluded),
    skills &&
      figure(share(skills.filter((skill) => skill.result === "pass").length, skills.length), "skills pass"),
    c.trials &&
      figure(
        share(c.trials.passed, c.trials.total),
        "trials pass",
        missing > 0 && `, ${number(missing)}\u00a0missing`,
        c.trials.identical && `, ${number(c.trials.identical)}\u00a0identical`,
      ),
  );
}

const HALTS = {
  max_skills_reached: "it had made as many skills as its budget allows",
  max_dollars_reached: "it reached its limit on dollars, or the next call could have passed it",
  max_tokens_reached: "it reached its limit on tokens, or the next call could have passed it",
  max_seconds_reached: "its time ran out",
  coverage_target_reached: "the bound reached the charter's coverage target",
  frontier_empty: "every cell was covered",
  consecutive_failures: "several attempts in a row failed",
  user_aborted: "it was interrupted",
};

function runSummary({ halt_reason: reason, dollars_spent: dollars, tokens_consumed: tokens, ...run }) {
  const about = run.is_estimate ? "about " : "";
  const spent = [
    dollars !== undefined && `${about}$${dollars.toLocaleString("en-US", { maximumFractionDigits: 6 })}`,
    tokens !== undefined && about + plural(tokens, "token"),
    plural(run.wallclock_seconds, "second"),
  ];
  return muted(
    reason
      ? `As recorded, the run halted because ${phrase(HALTS, reason)}. `
      : "The run records no reason for halting. ",
    `It took ${new Intl.ListFormat("en").format(spent.filter(Boolean))}.`,
    run.is_estimate && " The spending is an estimate, because some calls reported no cost.",
  );
}

function disposition(subject) {
  const { status, coverage: c, skills, strategies = [] } = subject;
  const failing = plural(c.counterexamples?.length ?? 0, "skill");
  const counterexamples = skills ? link(addressOf(subject, "skills", { show: "counterexample" }), failing) : failing;
  const why = {
    falsified: [counterexamples, ` failed ${clip(c.gate_of_record)}.`],
    supported:
      "Every cell is covered and challenged, " +
      `and ${plural(c.challenges ?? 0, "challenge")} found no counterexample.`,
    unresolved:
      status === "unverifiable" || status === "unreadable"
        ? `Its evidence is ${status}.`
        : `${capitalized(c.unresolved_because ?? "")}.`,
  };
  return el(
    "div.card.disposition",
    {},
    el("p", {}, "The claim is ", badge(c.disposition), " ", why[c.disposition]),
    strategies.slice(0, 20).map((strategy) => strategy && muted("Search strategy, as recorded: ", long(strategy))),
    subject.run && runSummary(subject.run),
  );
}

function summary(subject) {
  const { coverage, directory } = subject;
  const asserted = coverage?.asserted_dimensions ?? [];
  return [
    el(
      "h2",
      {},
      makesClaim(subject)
        ? [el("span.kind", {}, subject.kind), long(subject.name || subject.file, 120)]
        : long(capitalized(subject.label), 120),
      subjects.length > 1 && (makesClaim(subject) || subject.status !== "verified") && badge(subject.status),
    ),
    el("p.muted.source", {}, subject.file, " ", makesClaim(subject) && el("code", {}, subject.content_hash)),
    directory?.guide &&
      muted(
        "This is evidence of the guide ",
        el("strong", {}, clip(directory.guide)),
        ", in ",
        long(directory.path),
        ".",
      ),
    !view.subjects.includes(subject) && muted("This is an ancestor: a later curriculum in this report repairs it."),
    coverage?.disposition && makesClaim(subject) && disposition(subject),
    coverage && figures(subject),
    subject.withheld && notice(subject.withheld),
    subject.grid &&
      makesClaim(subject) &&
      asserted.length > 0 &&
      muted("Asserted, not checked: ", long(asserted.join(", ")), ". The evidence does not confirm these labels."),
    subject.notes?.map((note) => muted("Note: ", long(note))),
  ];
}
