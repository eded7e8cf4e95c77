// The frame: the menu of subjects, and the tabs that apply to the one that the address names.

const slug = (tab) => tab.name.toLowerCase();
const tabsOf = (subject) => tabs.filter((tab) => tab.applies(subject));

function tabList(subject) {
  const shown = tabsOf(subject);
  const buttons = shown.map((tab) =>
    el(
      "button",
      { role: "tab", id: `tab-${slug(tab)}`, onclick: () => go(addressOf(subject, slug(tab))) },
      tab.label?.(subject) ?? tab.name,
      tab.count && el("span.count", {}, number(tab.count(subject))),
    ),
  );
  function onkeydown(event) {
    const at = buttons.indexOf(event.target);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    const button = buttons.at(to % buttons.length);
    button.focus();
    button.click();
  }
  return el("div", { role: "tablist", onkeydown }, buttons);
}

function menuEntry(subject) {
  const standing = view.subjects.includes(subject) ? subject.status : "ancestor";
  const claim = subject.coverage?.disposition === "falsified" && makesClaim(subject) ? ", claim falsified" : "";
  return `${standing}${claim}: ${subject.label} (${subject.file})`;
}

const menu = choice(plural(view.subjects.length, "subject"), subjects.map(menuEntry), (event) =>
  go(addressOf(subjects[event.target.selectedIndex], here().tab)),
);
const [article, staleAddress] = [el("article"), el("div")];
const panel = el("section", { role: "tabpanel", id: "panel", tabIndex: 0 });
let drawnSubject;

// drawPage shows what the address names. It keeps the frame if it can, so that a tab keeps the keyboard's focus.
async function drawPage() {
  const address = here();
  const named = subjects.find((s) => s.id === address.subject);
  const subject = named ?? subjects[0];
  fill(staleAddress, address.subject && !named && notice("The address names a subject that is not in this report."));
  if (subject !== drawnSubject) fill(article, summary(subject), tabList(subject), panel);
  drawnSubject = subject;
  menu.control.selectedIndex = subjects.indexOf(subject);
  const tab = tabsOf(subject).find((tab) => slug(tab) === address.tab) ?? tabsOf(subject)[0];
  for (const button of article.querySelectorAll("[role=tab]")) {
    const isChosen = button.id === `tab-${slug(tab)}`;
    Object.assign(button, { ariaSelected: isChosen, tabIndex: isChosen ? 0 : -1 });
  }
  panel.setAttribute("aria-labelledby", `tab-${slug(tab)}`);
  panel.style.minHeight = `${panel.offsetHeight}px`; // or the page would shrink, and scroll, while it loads
  await fillLater(panel, () => tab.draw(subject));
  panel.style.minHeight = "";
  settle();
}

fill(
  document.querySelector("main"),
  subjects.length > 1 && el("div.controls", {}, menu),
  staleAddress,
  article,
  view.skipped &&
    disclosure(`${plural(view.skipped.length, "file")} skipped`, () =>
      paged(view.skipped, 50, (page) =>
        table(
          ["File", "Reason"],
          page.map((s) => [s.file, s.reason]),
        ),
      ),
    ),
);
drawPage();
