// Marking the rows of `complete` or `audit`. The file is read in the browser, and never sent.
const review = { name: "", rows: [], first: 0, verdicts: new Map(), isSaved: true };
const rowsOnPage = 50;
const keyOf = ({ start, relation, end }) => JSON.stringify([start, relation, end]);

const unquoted = (field) => (/^"([^"]|"")*"$/.test(field) ? field.slice(1, -1).replaceAll('""', '"') : field);
const quoted = (field) => (/^#|"/.test(field) ? `"${field.replaceAll('"', '""')}"` : field);

// Takes the output in any of its three forms: JSON, TSV, and TSV with a header.
function assertionsIn(text) {
  if (/^\s*\{"query"/.test(text) || /^\s*\{\s*\n/.test(text)) {
    const rows = JSON.parse(text).results;
    if (!rows?.every((row) => "relation" in row)) throw new Error("this JSON is not that of complete or audit");
    return rows;
  }
  const lines = text.split(/\r\n|\r|\n/).map((line, i) => ({ fields: line.split("\t").map(unquoted), number: i + 1 }))
    .filter(({ fields }) => fields.join("").trim());
  const heading = lines[0]?.fields.map((field) => field.trim().toLowerCase()) ?? [];
  const hasHeader = ["start", "relation", "end"].every((name) => heading.includes(name));
  const names = hasHeader ? heading : ["start", "relation", "end", "score", heading.length > 5 ? "source" : "confidence"];
  return lines.slice(hasHeader ? 1 : 0).map(({ fields, number }) => {
    const row = Object.fromEntries(names.map((name, i) => [name, fields[i]]));
    if (!row.start || !row.relation || !row.end) throw new Error(`line ${number} lacks a start, a relation and an end between tabs`);
    return row;
  });
}

function downloadVerdicts() {
  const lines = [...review.verdicts].map(([key, verdict]) => [...JSON.parse(key).map(quoted), verdict].join("\t"));
  const address = URL.createObjectURL(new Blob([`${lines.join("\n")}\n`], { type: "text/tab-separated-values" }));
  html("a", { href: address, download: "judged.tsv" }).click();
  review.isSaved = true;
}
addEventListener("beforeunload", (event) => review.isSaved || event.preventDefault());

function verdictButtons(row, changed) {
  const buttons = ["True", "False"].map((word) => html("button", { class: word.toLowerCase() }, word));
  const verdicts = [1, 0];
  const show = () => buttons.forEach((button, i) => button.setAttribute("aria-pressed", review.verdicts.get(keyOf(row)) === verdicts[i]));
  const node = html("span", { class: "verdict", role: "group", "aria-label": `${row.start} ${row.relation} ${row.end}` }, ...buttons);
  node.mark = (verdict) => {
    if (verdict === undefined) review.verdicts.delete(keyOf(row));
    else review.verdicts.set(keyOf(row), verdict);
    review.isSaved = false;
    show();
    changed();
  };
  buttons.forEach((button, i) => {
    button.onclick = () => node.mark(review.verdicts.get(keyOf(row)) === verdicts[i] ? undefined : verdicts[i]);
  });
  show();
  return node;
}

function reviewView() {
  const chooser = html("input", { type: "file", id: "file" });
  const download = html("button", { id: "download" }, "Download judged.tsv");
  const status = html("span", { id: "marked", "aria-live": "polite" });
  const list = html("div");
  let groups = [];

  function count() {
    status.textContent = `${review.verdicts.size} marked`;
    download.disabled = !review.verdicts.size;
  }

  function draw() {
    const rows = review.rows.slice(review.first, review.first + rowsOnPage);
    const measure = Number.isNaN(Number(rows[0]?.confidence)) ? "score" : "confidence";
    groups = rows.map((row) => verdictButtons(row, count));
    const pager = ["Previous", "Next"].map((word, i) => {
      const first = review.first + (i ? rowsOnPage : -rowsOnPage);
      return Object.assign(html("button", {}, word), { disabled: !review.rows[first], onclick: () => moveTo(first) });
    });
    const figure = (row) => (row[measure] === undefined ? "" : rounded(Number(row[measure])));
    list.replaceChildren(...(rows.length ? [
      table(["Assertion", measure === "score" ? "Score" : "Confidence", ""], rows.map((row, i) => [inWords(row), figure(row), groups[i]])),
      html("p", {}, `${review.name}: rows ${review.first + 1} to ${review.first + rows.length} of ${review.rows.length}`), pager[0], " ", pager[1],
    ] : []));
    count();
  }

  function moveTo(place) {
    if (!review.rows[place]) return;
    if (place < review.first || place >= review.first + groups.length) {
      review.first = place - (place % rowsOnPage);
      draw();
    }
    groups[place - review.first].firstChild.focus();
  }

  list.onkeydown = (event) => {
    const at = groups.findIndex((group) => group.closest("tr").contains(event.target));
    const verdict = { t: 1, f: 0 }[event.key.toLowerCase()];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key] ?? (verdict === undefined ? 0 : 1);
    if (at < 0 || !step || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (verdict !== undefined) groups[at].mark(verdict);
    moveTo(review.first + at + step);
  };
  chooser.onchange = async () => {
    const [file] = chooser.files;
    if (!file) return;
    try {
      const rows = assertionsIn(await file.text());
      if (!rows.length) throw new Error("it has no rows");
      Object.assign(review, { name: file.name, rows, first: 0 });
      draw();
      moveTo(0);
    } catch (error) {
      list.replaceChildren(problem(`${file.name}: ${error.message}; choose a file that complete or audit has written`));
    }
  };
  download.onclick = downloadVerdicts;
  draw();
  const note = "Open the output of `complete` or `audit`. Press T or F to mark a row, and the arrow keys to move. `learn --judged` takes the download.";
  return [html("div", {}, html("label", { for: "file" }, "List"), chooser, download, status), card("Review", note, [list], true)];
}
