// The files that Review reads and writes. Fields are spelt as the program spells them.
const keyOf = ({ start, relation, end }) => JSON.stringify([start, relation, end]);

function fromField(written) {
  const field = written.trim();
  const plain = /^"([^"]|"")*"$/.test(field) ? field.slice(1, -1).replaceAll('""', '"') : field;
  return /^'+[=+\-@]/.test(plain) ? plain.slice(1) : plain;
}

// An apostrophe keeps a spreadsheet from taking a label for a formula. Quotes keep the program from
// taking one for a comment, or for the start of another format.
function toField(label) {
  const text = /^'*[=+\-@]/.test(label) ? `'${label}` : label;
  return /^([#<{%![]|sep=|prefix |format-version:)|"/i.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

const markHeadings = ["label", "mark", "verdict", "truth", "judged"];
const markWords = new Map([
  ...["1", "1.0", "true", "t", "yes", "y"].map((word) => [word, 1]),
  ...["0", "0.0", "false", "f", "no", "n"].map((word) => [word, 0]),
  ...["", "?", "unsure", "na", "nan"].map((word) => [word, undefined]),
]);

function columnsOf(lines) {
  const heading = lines[0]?.fields.map((field) => field.toLowerCase()) ?? [];
  if (["start", "relation", "end"].every((name) => heading.includes(name))) {
    const marks = markHeadings.find((name) => heading.includes(name));
    return { names: heading.map((name) => (name === marks ? "label" : name)), hasHeader: true };
  }
  const isDownload = lines.every(({ fields }) => markWords.has(fields[3]?.toLowerCase() ?? "") && !fields.slice(4).join(""));
  return { names: ["start", "relation", "end", ...(isDownload ? ["label"] : ["score", heading.length > 5 ? "source" : "confidence"])] };
}

// Takes JSON, TSV, and TSV with a header. A row's `mark` is 1 or 0 where the file has one.
function assertionsIn(text) {
  if (/^\s*\{"query"/.test(text) || /^\s*\{\s*\n/.test(text)) {
    const rows = JSON.parse(text).results;
    if (!rows?.every((row) => "relation" in row)) throw new Error("this JSON is not that of complete or audit");
    return rows.map(({ start, relation, end, score, confidence }) => ({ start, relation, end, score, confidence }));
  }
  const lines = text.split(/\r\n|\r|\n/).map((line, i) => ({ line, fields: line.split("\t").map(fromField), number: i + 1 }))
    .filter(({ line, fields }) => fields.join("") && !/^#[ #]/.test(line));
  const { names, hasHeader } = columnsOf(lines);
  return lines.slice(hasHeader ? 1 : 0).map(({ fields, number }) => {
    const { start, relation, end, score, confidence, label = "" } = Object.fromEntries(names.map((name, i) => [name, fields[i] || undefined]));
    if (!start || !relation || !end) throw new Error(`line ${number} lacks a start, a relation and an end between tabs`);
    if (!markWords.has(label.toLowerCase())) throw new Error(`line ${number} has the mark '${label}', which is not 1, 0 or blank`);
    return { start, relation, end, score, confidence, mark: markWords.get(label.toLowerCase()) };
  });
}

const assertionFields = ({ start, relation, end }) => [start, relation, end].map(toField);
const markedRows = (list) => list.rows.flatMap((row, place) => (list.marks.has(place) ? [[...assertionFields(row), list.marks.get(place)]] : []));

function wholeList(list) {
  const figures = ["score", "confidence"].filter((name) => list.rows.some((row) => row[name] !== undefined));
  const figure = (value) => (Number.isFinite(Number(value ?? NaN)) ? Number(value) : "");
  return [["start", "relation", "end", "label", ...figures],
    ...list.rows.map((row, place) => [...assertionFields(row), list.marks.get(place) ?? "", ...figures.map((name) => figure(row[name]))])];
}

function download(name, rows) {
  const text = rows.map((fields) => `${fields.join("\t")}\n`).join("");
  html("a", { href: URL.createObjectURL(new Blob([text], { type: "text/tab-separated-values" })), download: name }).click();
}
