// What the page carries: the view that view.go describes, and the packed documents.

const view = JSON.parse(document.getElementById("view").textContent);

// subjects are all that an address can name. An ancestor is no subject of the verdict, but can be read like one.
const subjects = [...view.subjects, ...Object.values(view.ancestors)];

// Each tab is {name, applies(subject), label?(subject), count?(subject), draw(subject)}. draw may be async.
const tabs = [];

// parse keeps the digits of a long integer, which a double would round.
function parse(json) {
  const exact = (_, value, { source }) =>
    typeof value === "number" && /^-?\d{16,}$/.test(source) ? JSON.rawJSON(source) : value;
  return JSON.parse(json, JSON.rawJSON && /[:,[]\s*-?\d{16}/.test(json) ? exact : undefined);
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
