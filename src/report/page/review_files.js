// The files that Review reads and writes. Fields are spelt as the program spells them.
// A row is an assertion, or a pair with `left` and `right`.
const keyNames = (row) => ("left" in row ? ["left", "right"] : ["start", "relation", "end"]);
const keyOf = (row) => JSON.stringify(keyNames(row).map((name) => row[name]));
const unsure = 0.5;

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
  ...["?", "unsure"].map((word) => [word, unsure]),
  ...["", "na", "nan"].map((word) => [word, undefined]),
]);

const isFraction = (field) => Number(field) > 0 && Number(field) < 1;

function columnsOf(lines) {
  const heading = lines[0]?.fields.map((field) => field.toLowerCase()) ?? [];
  if ([["start", "relation", "end"], ["left", "right"]].some((names) => names.every((name) => heading.includes(name)))) {
    const marks = markHeadings.find((name) => heading.includes(name));
    return { names: heading.map((name) => (name === marks ? "label" : name)), hasHeader: true };
  }
  const rows = lines.map(({ fields }) => fields).filter((fields) => fields[0]);
  if (rows.every((fields) => isFraction(fields[2]) || fields[2] === "1") && rows.some((fields) => isFraction(fields[2]))) {
    return { names: ["left", "right", "confidence", ...(heading.length % 2 ? [] : ["cluster"]), "left_id", "right_id"] };
  }
  const isDownload = rows.every((fields) => markWords.has(fields[3]?.toLowerCase() ?? "") && !fields.slice(4).join(""));
  const figures = isDownload ? ["label"] : heading.length % 2 ? ["score", "confidence"] : ["score", "source", "denied_by"];
  return { names: ["start", "relation", "end", ...figures, "start_id", "end_id"] };
}

// What Review shows of a row, and gives back.
const keptNames = ["score", "confidence", "cluster", "source", "denied_by", "start_id", "end_id", "left_id", "right_id"];
function keptOf(row) {
  const kept = Object.fromEntries([...keyNames(row), ...keptNames].filter((name) => row[name]?.toString()).map((name) => [name, row[name]]));
  return { ...kept, evidence: (row.evidence ?? []).map(({ kind, contribution, because }) => ({ kind, contribution, because })) };
}

// A file of -o has a row's reasons in one field.
const reasonsInField = (evidence) => evidence.map(({ kind, contribution, because }) => `${kind} (${contribution < 0 ? "" : "+"}${contribution.toFixed(2)})${because ? `: ${because}` : ""}`).join(" | ");
const reasonsFromField = (field) => field.split(/ \| (?=\w+ \([-+]\d)/).map((part) => part.match(/^(\w+) \(([-+][\d.]+)\)(?:: (.*))?$/s))
  .flatMap((parts) => (parts ? [{ kind: parts[1], contribution: Number(parts[2]), because: parts[3] }] : []));

function linesIn(text) {
  const lines = text.split(/\r\n|\r|\n/);
  const separator = text.includes("\t") ? "\t" : /^[^\n,]*;/.test(text) ? ";" : ",";
  // Only a separator with an even number of quotes after it stands between fields.
  const between = separator === "\t" ? separator : new RegExp(`${separator}(?=(?:[^"]*"[^"]*")*[^"]*$)`);
  return lines.map((line, i) => ({ line, fields: line.split(between).map(fromField), number: i + 1 }))
    .filter(({ line, fields }) => fields.join("") && !/^#[ #]/.test(line));
}

// Takes JSON, and TSV or CSV with a header or without. A row has a `mark` where the file has one.
function rowsIn(text) {
  if (/^\s*\{"query"/.test(text) || /^\s*\{\s*\n/.test(text)) {
    const rows = JSON.parse(text).results;
    if (!rows?.every((row) => "relation" in row || "left" in row)) throw new Error("this JSON is not a list of assertions or pairs");
    return rows.map(keptOf);
  }
  const lines = linesIn(text);
  const { names, hasHeader } = columnsOf(lines);
  const rows = [];
  for (const { fields, number } of lines.slice(hasHeader ? 1 : 0)) {
    // --explain prints each reason on a line of its own: indented, or under a header with its row again.
    const isIndented = !hasHeader && !fields[0] && rows.length > 0;
    const read = Object.fromEntries(names.map((name, i) => [name, fields[i] || undefined]));
    const [kind, contribution, because] = isIndented ? fields.slice(1) : [read.evidence_kind, read.evidence_contribution, read.evidence_because];
    const label = isIndented ? "" : (read.label ?? "");
    if (!markWords.has(label.toLowerCase())) throw new Error(`line ${number} has the mark '${label}', which is not 1, 0, unsure or blank`);
    if (!isIndented && !(kind && rows.length && keyOf(rows.at(-1)) === keyOf(read))) {
      if (keyNames(read).some((name) => !read[name])) throw new Error(`line ${number} lacks one of ${keyNames(read).join(", ")}`);
      rows.push(keptOf({ ...read, evidence: reasonsFromField(read.evidence ?? "") }));
    }
    rows.at(-1).mark ??= markWords.get(label.toLowerCase());
    if (kind) rows.at(-1).evidence.push({ kind, contribution: Number(contribution), because });
  }
  return rows;
}

const hasPairs = (list) => "left" in list.rows[0];
const markedFields = (list, row, place) => [...keyNames(row).map((name) => toField(row[name])), list.marks.get(place) === unsure ? "unsure" : (list.marks.get(place) ?? "")];

// Pairs get a header, since their marks would otherwise look like weights.
function markedRows(list) {
  const rows = list.rows.flatMap((row, place) => (list.marks.has(place) ? [markedFields(list, row, place)] : []));
  return hasPairs(list) ? [["left", "right", "label"], ...rows] : rows;
}

function wholeList(list) {
  const names = keptNames.filter((name) => list.rows.some((row) => row[name] !== undefined));
  const field = (name, value = "") => (["score", "confidence", "cluster"].includes(name) ? (value !== "" && Number.isFinite(Number(value)) ? Number(value) : "") : toField(value));
  const explains = list.rows.some((row) => row.evidence?.length);
  return [[...keyNames(list.rows[0]), "label", ...names, ...(explains ? ["evidence"] : [])],
    ...list.rows.map((row, place) => [...markedFields(list, row, place), ...names.map((name) => field(name, row[name])),
      ...(explains ? [toField(reasonsInField(row.evidence ?? []).replace(/\s+/g, " "))] : [])])];
}

function download(name, rows) {
  const text = rows.map((fields) => `${fields.join("\t")}\n`).join("");
  html("a", { href: URL.createObjectURL(new Blob([text], { type: "text/tab-separated-values" })), download: name }).click();
}
