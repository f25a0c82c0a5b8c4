// Text reaches the page through text nodes alone, so a label can never become markup.
const colours = ["#2f6fd0", "#d9661f", "#1a9272", "#a04fc0", "#b8930b", "#d04a70", "#4aa3c7", "#7a8190"];
const colour = (i) => colours[i % colours.length];

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function number(x) {
  if (Number.isInteger(x) || Math.abs(x) >= 1000) return Math.round(x).toLocaleString("en");
  // What is not quite sure must not read as 1.
  if (x > 0.999 && x < 1) return String(Math.floor(x * 1e4) / 1e4);
  return Math.abs(x) < 1e-3 ? x.toExponential(1) : String(Number(x.toPrecision(4)));
}

function card(title, note, content, wide = false) {
  return html("section", wide ? { class: "wide" } : {}, html("h2", {}, title), html("p", {}, note), ...content);
}
const section = (...parts) => document.querySelector("main").append(card(...parts));

function table(headings, rows) {
  const style = (value) => (typeof value === "number" ? { class: "number" } : {});
  const cell = (value, i) => html("td", { ...style(value), "data-heading": headings[i] }, typeof value === "number" ? number(value) : (value ?? ""));
  // On a narrow screen, a table of more columns has each row as a block.
  return html("table", headings.length > 2 ? { class: "many" } : {},
    html("tr", {}, ...headings.map((heading, i) => html("th", style(rows[0]?.[i]), heading))),
    ...rows.map((row) => html("tr", {}, ...row.map(cell))));
}

function legend(names) {
  const entry = (name, i) => html("span", {}, html("i", { style: `background:${colour(i)}` }), name);
  return html("div", { class: "legend" }, ...names.map(entry));
}

const bar = (share) => html("div", { class: "bar" }, html("i", { style: `width:${100 * share}%` }));

function withMarks(text, matched) {
  if (!matched.length) return [text];
  const words = [...matched].sort((a, b) => b.length - a.length).map((word) => word.replace(/[^\p{L}\p{N}]/gu, (c) => `\\u{${c.codePointAt(0).toString(16)}}`));
  // A group makes split keep the matches, at the odd positions.
  return text.split(new RegExp(`(?<![a-zA-Z0-9])(${words.join("|")})(?![a-zA-Z0-9])`, "u")).map((part, i) => (i % 2 ? html("mark", {}, part) : part));
}

// A document by its title and snippet, where the model keeps them. `heading` wraps its first line.
function shownDocument({ id, title, snippet, matched = [] }, heading) {
  const first = html("span", {}, ...(title ? withMarks(title, matched) : [id]));
  return html("div", {}, heading(first), ...(snippet ? [html("div", { class: "snippet" }, ...withMarks(snippet, matched))] : []));
}
