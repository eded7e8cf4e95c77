// The general parts that the tabs are built from.

// long shows the start of a text, and more at each press of a button.
function long(text, shown = 600) {
  const box = el("span.exact", {}, text.slice(0, shown));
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

const asText = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

// holdsJSON reports whether a text is an object or a list in JSON.
function holdsJSON(text) {
  try {
    return /^\s*[{[]/.test(text) && Boolean(JSON.parse(text));
  } catch {
    return false;
  }
}

// indented lays out JSON text, and any JSON in its strings under a label. It moves the tokens and does not parse them,
// so that every digit and repeated key stays.
function indented(json, depth = 0) {
  const line = () => "\n" + "  ".repeat(Math.min(depth, 30));
  return json.replace(/("(?:[^"\\]|\\.)*")(\s*:)?|[{[]\s*[}\]]|[{}[\],]|\s+/gs, (token, string, colon) => {
    if (colon) return `${string}: `;
    if (string) return holdsJSON(JSON.parse(string)) ? `(JSON in text) ${indented(JSON.parse(string), depth)}` : string;
    if (token === "{" || token === "[") return depth++, token + line();
    if (token === "}" || token === "]") return depth--, line() + token;
    return token === "," ? token + line() : token.replace(/\s/g, "");
  });
}

function block(value) {
  const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  return el("pre", {}, long(typeof value === "string" || text.length > 1e6 ? text : indented(text), 2000));
}

const code = (text) => el("code", {}, long(text));
const prose = (text) => el("p.prose", {}, long(text, 2000));
const bullets = (items) =>
  el(
    "ul",
    {},
    items.map((item) => el("li", {}, item)),
  );
const notice = (...content) => el("div.notice", {}, content);

// phrase looks up the wording for a word from the evidence, which may be any value at all.
const phrase = (phrases, word) => (Object.hasOwn(phrases, asText(word)) ? phrases[word] : clip(asText(word)));

// A badge is coloured, and is for the verifier's verdicts. What the evidence only states gets a plain tag.
const GOOD = ["verified", "pass", "covers", "covered", "supported", "witnessed", "kept"];
const DOUBTFUL = [
  "unresolved",
  "failed",
  "partial",
  "incomplete",
  "inconclusive",
  "not checked",
  "not run",
  "undecided",
  "untested",
  "hollow",
];
const toneOf = (word) => (GOOD.includes(word) ? "good" : DOUBTFUL.includes(word) ? "warn" : "bad");
const badge = (word) => el(`span.badge.${toneOf(word)}`, {}, clip(word));
const tag = (text) => el("span.tag", {}, text);

// chips shows the members of an object, such as a cell. It holds no button, so it can stand in a link.
function chips(object) {
  const chip = ([name, value]) => el("span.chip", {}, el("span.muted", {}, clip(name), " "), clip(asText(value), 200));
  return el("span.chips", {}, Object.entries(object).map(chip));
}

// facts lists [name, value] pairs, less those that have no value.
function facts(pairs) {
  const given = pairs.filter(([, value]) => (value ?? "") !== "");
  const describe = (value) => (value instanceof Node ? value : long(asText(value)));
  return el(
    "dl",
    {},
    given.map(([name, value]) => [el("dt", {}, clip(name)), el("dd", {}, describe(value))]),
  );
}

// table labels each value with its column, for a narrow screen that shows each row as a list.
function table(columns, rows) {
  function cell(content, n) {
    const td = el("td", {}, nodes([content]).length > 0 && el("div", {}, content));
    td.dataset.label = visible(columns[n]);
    return td;
  }
  const head = el(
    "thead",
    {},
    el(
      "tr",
      {},
      columns.map((name) => el("th", { scope: "col" }, name)),
    ),
  );
  const body = el(
    "tbody",
    {},
    rows.map((cells) => el("tr", {}, cells.map(cell))),
  );
  return el("div.scroll", {}, el("table.list", {}, head, body));
}

// paged draws one page of the items at a time. draw gets the page, and the position of its first item.
// With a noun, the address remembers the page. With an item's position in "holding", it starts on that item's page.
function paged(items, size, draw, noun = "", holding = -1) {
  if (items.length <= size) return el("div", {}, draw(items, 0));
  const [body, range, pages] = [el("div"), el("span.muted", { ariaLive: "polite" }), Math.ceil(items.length / size)];
  const parameter = `${noun.toLowerCase()}-page`;
  const at = el("input", { type: "number", min: 1, max: pages, ariaLabel: "Page", onchange: () => turn(0) });
  const step = (name, by) => el("button", { onclick: () => turn(by) }, name);
  const [previous, next] = [step("Previous", -1), step("Next", 1)];
  function show(page) {
    at.value = page = Math.min(Math.max(Math.trunc(page) || 1, 1), pages);
    const start = (page - 1) * size;
    [previous.ariaDisabled, next.ariaDisabled] = [page === 1, page === pages];
    fill(
      range,
      `${noun} ${number(start + 1)}–${number(Math.min(start + size, items.length))} of ${number(items.length)}`,
    );
    fill(body, draw(items.slice(start, start + size), start));
  }
  function turn(by) {
    show(at.valueAsNumber + by);
    if (noun) amend({ [parameter]: at.value });
  }
  show(here()[parameter] ?? 1 + holding / size);
  return el("div", {}, el("div.pager", {}, range, previous, at, next), body);
}

// disclosure draws its content when it is first opened.
function disclosure(summary, draw, open = false) {
  const body = el("div.body", {}, open && draw());
  const details = el("details.row", { open }, el("summary", {}, summary), body);
  if (!open) details.addEventListener("toggle", () => fillLater(body, draw), { once: true });
  return details;
}

// choice is a labelled menu. Its control's selectedIndex is the answer.
function choice(label, options, onchange, selected = 0) {
  const select = el("select", { onchange });
  for (const text of options) select.append(el("option", {}, clip(text, 120)));
  select.selectedIndex = selected;
  return el("label", {}, label, select);
}
