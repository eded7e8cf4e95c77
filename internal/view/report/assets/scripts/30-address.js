// All that is shown follows from the address, so that a reload, a copied link and Back show the same thing.
// An address is #TAB?NAME=VALUE&..., as in #skills?subject=ID&skill=ID&edge=3. Every part is optional.

// here returns the current address as an object, with the tab under "tab".
function here() {
  const [, tab, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  return { ...Object.fromEntries(new URLSearchParams(query)), tab };
}

function spell({ tab = "", ...parameters }) {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined);
  return `#${tab}?${new URLSearchParams(given)}`;
}

const addressOf = (subject, tab, parameters) => spell({ tab, subject: subject.id, ...parameters });
const skillAddress = (subject, skill, edge) => addressOf(subject, "skills", { skill: skill.id, edge });
const link = (href, ...text) => el("a", { href }, text);
const backLink = (href, text) => el("p", {}, el("a.back", { href }, text));

// amend records a choice, such as a filter or a page, without adding a step to the history.
const amend = (changes) => history.replaceState(null, "", spell({ ...here(), ...changes }));

// go draws an address as a new step of the history. The step that it leaves remembers where the reader was.
function go(address) {
  history.replaceState({ scrollY, focused: document.activeElement.getAttribute("href") }, "");
  if (address === location.hash) history.replaceState(null, "");
  else history.pushState(null, "", address);
  return drawPage();
}

// landing marks an element as what the address names, so that it is scrolled to and takes the focus.
function landing(element) {
  element.classList.add("landing");
  if (element.tabIndex < 0) element.tabIndex = -1;
  return element;
}

// settle puts the reader back where they left this step, or else at the innermost landing.
function settle() {
  const left = history.state;
  if (left) {
    const followed = [...document.links].find((a) => a.getAttribute("href") === left.focused);
    followed?.focus({ preventScroll: true });
    return scrollTo(0, left.scrollY);
  }
  const target = [...document.querySelectorAll(".landing")].at(-1);
  target?.focus({ preventScroll: true });
  const top = target?.getBoundingClientRect().top;
  if (top < 0 || top > innerHeight / 2) target.scrollIntoView();
}

history.scrollRestoration = "manual";
addEventListener("popstate", () => drawPage());
addEventListener("click", (event) => {
  const address = event.target.closest("a[href^='#']")?.getAttribute("href");
  if (!address || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(address).then(() => {
    // The link may be gone, or far from what it leads to.
    if (!document.querySelector(".landing")) document.getElementById("panel")?.focus();
  });
});
