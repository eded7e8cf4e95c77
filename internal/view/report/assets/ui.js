// What the tabs share. Text reaches the page only through el(), and only as text nodes.

const view = JSON.parse(document.getElementById("view").textContent);

// Each tab is {name, applies(subject), count?(subject), draw(subject)}. draw may be async.
const tabs = [];

const [UNTRIED, TRIED, COVERED, EXCLUDED] = [0, 1, 2, 3];

// visible spells out the characters that would hide or reorder text.
const visible = (text) =>
  text.replace(/(?![\n\t])[\p{Cc}\p{Cs}\p{Bidi_Control}]/gu, (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));

const nodes = (children) =>
  children.flat(Infinity).filter((c) => c || c === 0).map((c) => (c instanceof Node ? c : visible(String(c))));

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
const muted = (...text) => el("p.muted", {}, text);
const heading = (text) => el("h3", {}, text);

// long shows the start of a text, and more at each press of a button.
function long(text, shown = 600) {
  const box = el("span", {}, text.slice(0, shown));
  if (text.length <= shown) return box;
  const label = () => `Show more (${plural(text.length - shown, "character")} left)`;
  const more = el("button.more", {}, label());
  more.onclick = () => {
    more.before(el("span", {}, text.slice(shown, (shown += Math.min(shown * 8, 200_000)))));
    shown < text.length ? fill(more, label()) : more.remove();
  };
  box.append(more);
  return box;
}

const block = (value) => el("pre", {}, long(typeof value === "string" ? value : JSON.stringify(value, null, 2)));

// parse keeps the digits of a long integer, which a double would round.
function parse(json) {
  const exact = (_, value, { source }) => (typeof value === "number" && /^-?\d{16,}$/.test(source) ? JSON.rawJSON(source) : value);
  return JSON.parse(json, JSON.rawJSON && /[:,[]\s*-?\d{16}/.test(json) ? exact : undefined);
}

const TONES = { verified: "good", pass: "good", covers: "good", ok: "good", supported: "good", unresolved: "warn", failed: "warn", partial: "warn", inconclusive: "warn", dissent: "warn" };
const badge = (word) => el(`span.badge.${Object.hasOwn(TONES, word) ? TONES[word] : "bad"}`, {}, clip(word));

const chips = (pairs) => el("span.chips", {}, pairs.map(([name, value]) => el("span.chip", {}, el("span.muted", {}, clip(name), " "), long(value, 80))));

// facts lists [name, value] pairs, less those that have no value.
const facts = (pairs) =>
  el("dl", {}, pairs.filter(([, value]) => value !== undefined && value !== "").map(([name, value]) => [
    el("dt", {}, name),
    el("dd", {}, value instanceof Node ? value : long(String(value))),
  ]));

const table = (columns, rows) =>
  el("div.scroll", {}, el("table", {},
    el("thead", {}, el("tr", {}, columns.map((name) => el("th", { scope: "col" }, name)))),
    el("tbody", {}, rows.map((cells) => el("tr", {}, cells.map((cell) => el("td", {}, cell)))))));

// paged draws one page of the items at a time. draw gets the page, and the position of its first item.
function paged(items, size, draw, noun = "") {
  if (items.length <= size) return el("div", {}, draw(items, 0));
  const [body, range, pages] = [el("div"), el("span.muted", { ariaLive: "polite" }), Math.ceil(items.length / size)];
  const at = el("input", { type: "number", min: 1, max: pages, ariaLabel: "Page", onchange: () => show(at.valueAsNumber) });
  const step = (name, by) => el("button", { onclick: () => show(at.valueAsNumber + by) }, name);
  const [previous, next] = [step("Previous", -1), step("Next", 1)];
  function show(page) {
    at.value = page = Math.min(Math.max(Math.trunc(page) || 1, 1), pages);
    const start = (page - 1) * size;
    [previous.ariaDisabled, next.ariaDisabled] = [page === 1, page === pages];
    fill(range, `${noun} ${number(start + 1)}–${number(Math.min(start + size, items.length))} of ${number(items.length)}`);
    fill(body, draw(items.slice(start, start + size), start));
  }
  show(1);
  return el("div", {}, el("div.pager", {}, range, previous, at, next), body);
}

// disclosure draws its content when it is first opened.
function disclosure(summary, draw, open = false) {
  const body = el("div.body");
  const details = el("details.row", {}, el("summary", {}, summary), body);
  details.addEventListener("toggle", () => fillLater(body, draw), { once: true });
  details.open = open;
  return details;
}

// choice is a labelled menu. Its control's selectedIndex is the answer.
function choice(label, options, onchange, selected = 0) {
  const select = el("select", { onchange });
  for (const text of options) select.append(el("option", {}, clip(text, 120)));
  select.selectedIndex = selected;
  return el("label", {}, label, select);
}

function unpack(base64) {
  const text = atob(base64.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = new Uint8Array(text.length);
  for (let n = 0; n < text.length; n++) bytes[n] = text.charCodeAt(n);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip")));
}

// lineage gives a subject's ancestors, the oldest first, and then the subject.
function lineage(subject) {
  const chain = [];
  for (let s = subject; s; s = view.ancestors[s.parent]) chain.push(s);
  return chain.reverse();
}

const stored = (id) => unpack(document.getElementById(id).content.textContent);

// loadGrid gives each cell's state, and a way from a cell's number to its value in a dimension.
async function loadGrid({ grid: { dimensions, states } }) {
  const strides = [];
  dimensions.reduceRight((stride, { values }, axis) => (strides[axis] = stride) * values.length, 1);
  return {
    dimensions,
    states: new Uint8Array(await unpack(states).arrayBuffer()),
    position: (cell, axis) => Math.floor(cell / strides[axis]) % dimensions[axis].values.length,
  };
}
