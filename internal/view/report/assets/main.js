// The frame: a subject's figures, and the tabs that apply to it.

function figures({ kind, coverage: c, skills }) {
  const figure = (value, label) => el("div.figure", {}, el("strong", {}, value), el("span.muted", {}, label));
  const best = figure(c.best_reachable_bound.toFixed(3), "best bound within budget");
  if (kind === "charter") return el("div.figures", {}, figure(number(c.cells_total), "cells"), figure(number(c.cells_excluded), "excluded"), best);
  return el("div.figures", {},
    figure(c.wilson_lower_bound.toFixed(3), "Wilson lower bound"),
    figure(`${number(c.cells_covered)} / ${number(c.cells_total)}`, "cells covered"),
    skills && figure(`${number(skills.filter((skill) => skill.covers).length)} / ${number(skills.length)}`, "skills cover their cell"),
    best);
}

function disposition({ status, coverage: c, skills, strategies = [] }) {
  const counterexamples = new Set(c.counterexamples);
  const failing = skills?.filter((skill) => counterexamples.has(skill.content_hash)) ?? [];
  const why = {
    falsified: `${plural(counterexamples.size, "skill")} failed ${clip(c.gate_of_record)}.`,
    supported: `Every cell is covered and challenged, and ${plural(c.challenges ?? 0, "challenge")} found no counterexample.`,
    unresolved: status === "unverifiable" || status === "unreadable" ? `Its evidence is ${status}.`
      : `${c.unresolved_because?.replace(/^./, (first) => first.toUpperCase())}.`,
  };
  return el("div.card.disposition", {},
    el("p", {}, "The claim is ", badge(c.disposition), " ", why[c.disposition]),
    strategies.slice(0, 20).map((strategy) => strategy && muted("Search strategy, as recorded: ", long(strategy))),
    failing.length > 0 && disclosure(plural(failing.length, "counterexample"), () => paged(failing, 20, (page) => page.map((skill) => skillRow(skill)))));
}

function tabbed(subject) {
  const shown = tabs.filter((tab) => tab.applies(subject));
  const panel = el("section", { role: "tabpanel", id: "panel", tabIndex: 0 });
  const buttons = shown.map((tab, n) =>
    el("button", { role: "tab", id: `tab-${tab.name.toLowerCase()}`, onclick: () => select(n) },
      tab.name, tab.count && el("span.count", {}, number(tab.count(subject)))));
  function select(chosen) {
    buttons.forEach((button, n) => Object.assign(button, { ariaSelected: n === chosen, tabIndex: n === chosen ? 0 : -1 }));
    panel.setAttribute("aria-labelledby", buttons[chosen].id);
    history.replaceState(null, "", `#${shown[chosen].name.toLowerCase()}`);
    fillLater(panel, () => shown[chosen].draw(subject));
  }
  function onkeydown(event) {
    const at = buttons.indexOf(event.target);
    const to = { ArrowLeft: at - 1 + shown.length, ArrowRight: at + 1, Home: 0, End: shown.length - 1 }[event.key] % shown.length;
    if (Number.isNaN(to) || event.altKey) return;
    event.preventDefault();
    buttons[to].focus();
    select(to);
  }
  select(Math.max(shown.findIndex((tab) => `#${tab.name.toLowerCase()}` === location.hash), 0));
  return [el("div", { role: "tablist", onkeydown }, buttons), panel];
}

function drawSubject(subject) {
  const asserted = subject.coverage?.asserted_dimensions ?? [];
  return [
    el("h2", {}, el("span.kind", {}, subject.kind), long(subject.name || subject.file, 120), view.subjects.length > 1 && badge(subject.status)),
    el("p.muted.source", {}, subject.file, " ", el("code", {}, subject.content_hash)),
    subject.coverage?.disposition && disposition(subject),
    subject.coverage && figures(subject),
    subject.withheld && el("p.notice", {}, subject.withheld),
    subject.grid && asserted.length > 0 && muted("Asserted, not checked: ", long(asserted.join(", ")), ". The evidence does not confirm these labels."),
    subject.notes?.map((note) => muted("Note: ", long(note))),
    tabbed(subject),
  ];
}

const article = el("article");
const showSubject = (n) => fill(article, drawSubject(view.subjects[n]));
fill(document.querySelector("main"),
  view.subjects.length > 1 && el("div.controls", {}, choice(plural(view.subjects.length, "subject"),
    view.subjects.map((s) => `${s.status}: ${s.kind} ${s.name} (${s.file})`), (event) => showSubject(event.target.selectedIndex))),
  article,
  view.skipped && disclosure(`${plural(view.skipped.length, "file")} skipped`, () =>
    paged(view.skipped, 50, (page) => table(["File", "Reason"], page.map((s) => [s.file, s.reason])))));
showSubject(0);
