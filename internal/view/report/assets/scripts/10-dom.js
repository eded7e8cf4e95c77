// Text reaches the page only through el() and fill(), and only as text nodes.

// visible spells out the characters that would hide or reorder text.
const visible = (text) =>
  text.replace(
    /(?![\n\t])[\p{Cc}\p{Cs}\p{Bidi_Control}]/gu,
    (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"),
  );

const nodes = (children) =>
  children
    .flat(Infinity)
    .filter((c) => c || c === 0)
    .map((c) => (c instanceof Node ? c : visible(String(c))));

// el("td.number", {properties}, ...children) builds an element. Empty children are dropped.
function el(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren(...nodes(children));
  return element;
}

// fillLater shows what draw() gives, unless something else has been asked for since.
async function fillLater(element, draw) {
  const waiting = el("p.muted", { ariaBusy: "true" }, "Loading…");
  fill(element, waiting);
  let content;
  try {
    content = await draw();
  } catch (error) {
    console.error(error);
    content = el("p.notice", {}, `This cannot be shown: ${error.message}`);
  }
  if (waiting.parentNode) fill(element, content);
}

const number = (n) => n.toLocaleString("en-US");
const plural = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const clip = (text, limit = 80) => (text.length > limit ? text.slice(0, limit).toWellFormed() + "…" : text);
const capitalized = (text) => text.replace(/^./, (first) => first.toUpperCase());
const muted = (...text) => el("p.muted", {}, text);
const heading = (text) => el("h3", {}, text);
