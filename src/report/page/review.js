// Marking the rows of `complete`, `audit`, `align` or `duplicates`. The file is read in the browser, and never sent.
const review = { lists: [], list: null, first: 0, current: 0, isDownloaded: true, showMarks() {} };
const rowsOnPage = 50;
const reasonsShown = 3;

addEventListener("beforeunload", (event) => storage.hasFailed && !review.isDownloaded && event.preventDefault());
addEventListener("storage", ({ key, newValue }) => {
  review.lists.forEach((list) => list.takeUp(key, newValue));
  review.showMarks();
});

async function addStoredLists() {
  const stored = await ReviewList.stored();
  review.lists.push(...stored.filter(({ id }) => !review.lists.some((list) => list.id === id)));
}

// Gives the list that a file's rows belong to, with the file's marks, and what to say about it.
async function listFor(name, rows) {
  await addStoredLists();
  const isDownload = rows.every((row) => row.mark !== undefined);
  const id = idOf(rows);
  const holders = isDownload ? [review.list, ...review.lists].filter((list) => list && rows.every((row) => list.has(row))) : [];
  let list = holders.find((each) => !each.isDownload) ?? review.lists.find((each) => each.id === id);
  if (!list) review.lists.push(list = new ReviewList({ id, name, rows, isDownload }));
  if (list.id === id) Object.assign(list, { name: isDownload ? list.name : name, rows: isDownload ? list.rows : rows, isDownload: list.isDownload && isDownload });
  let differing = list.takeMarks(rows);
  // A download that was opened first is followed by the list that it came from.
  const before = review.list;
  if (before?.isDownload && !list.isDownload && before.rows.every((row) => list.has(row))) {
    differing += list.takeMarks(before.rows.map((row) => ({ ...row, mark: before.markOf(row) })));
  }
  await list.store();
  const notes = [differing && `${differing} of the file's marks differ from those made here, which were kept.`,
    list.isDownload && "These are the marked rows alone. Open the list that they came from to go on with the rest."];
  return { list, note: notes.filter(Boolean).join(" ") };
}

function verdictButtons(list, row) {
  const buttons = ["True", "False", "Unsure"].map((word) => html("button", { class: word.toLowerCase() }, word));
  const verdicts = [1, 0, unsure];
  const node = html("span", { class: "verdict", role: "group", "aria-label": keyNames(row).map((name) => row[name]).join(" ") }, ...buttons);
  node.show = () => buttons.forEach((each, i) => each.setAttribute("aria-pressed", list.markOf(row) === verdicts[i]));
  node.mark = (verdict) => {
    list.mark(row, verdict);
    review.isDownloaded = false;
    review.showMarks();
  };
  buttons.forEach((each, i) => {
    each.onclick = () => node.mark(list.markOf(row) === verdicts[i] ? undefined : verdicts[i]);
  });
  return node;
}

function withGrounds(row) {
  const pair = () => html("span", {}, linkTo("concept", row.left), html("span", { class: "relation" }, " = "), linkTo("concept", row.right));
  const ids = keyNames(row).flatMap((name) => (row[`${name}_id`] && row[`${name}_id`] !== row[name] ? [row[`${name}_id`]] : []));
  const facts = [ids.join(", "), row.cluster && `cluster ${row.cluster}`, row.source && `asserted by ${row.source}`, row.denied_by && `denied by ${row.denied_by}`].filter(Boolean);
  return html("div", {}, "left" in row ? pair() : inWords(row), facts.length ? html("div", { class: "snippet" }, facts.join(" · ")) : "",
    row.evidence?.length ? reasonList(row.evidence, reasonsShown) : "");
}

// A page of the open list, which the keyboard moves through.
function reviewTable() {
  const node = html("div");
  let groups = [];

  node.showMarks = () => groups.forEach((group) => group.show());
  node.draw = () => {
    const { list, first } = review;
    const rows = list?.rows.slice(first, first + rowsOnPage) ?? [];
    const measure = Number.isNaN(Number(rows[0]?.confidence)) ? "score" : "confidence";
    groups = rows.map((row) => verdictButtons(list, row));
    const pager = ["Previous", "Next"].map((word, i) => {
      const place = first + (i ? rowsOnPage : -rowsOnPage);
      return Object.assign(html("button", {}, word), { disabled: !list?.rows[place], onclick: () => node.moveTo(place) });
    });
    const figure = (row) => (row[measure] === undefined ? "" : rounded(Number(row[measure])));
    node.replaceChildren(...(rows.length ? [
      table([hasPairs(list) ? "Pair" : "Assertion", measure === "score" ? "Score" : "Confidence", ""], rows.map((row, i) => [withGrounds(row), figure(row), groups[i]])),
      html("p", {}, `${list.name}: rows ${first + 1} to ${first + rows.length} of ${list.rows.length}`), pager[0], " ", pager[1],
    ] : []));
    letTabReach(groups[review.current - first] ?? groups[0]);
    review.showMarks();
  };
  // Tab stops in one row alone, so that the controls are a few presses away from any row.
  function letTabReach(current) {
    for (const group of groups) group.closest("tr").querySelectorAll("a, button").forEach((stop) => { stop.tabIndex = group === current ? 0 : -1; });
  }
  node.addEventListener("focusin", (event) => {
    const at = groups.findIndex((group) => group.closest("tr").contains(event.target));
    if (at < 0) return;
    review.current = review.first + at;
    letTabReach(groups[at]);
  });
  node.moveTo = (place) => {
    if (!review.list?.rows[place]) return;
    if (place < review.first || place >= review.first + groups.length) {
      review.first = place - (place % rowsOnPage);
      node.draw();
    }
    groups[place - review.first].firstChild.focus();
  };
  node.onkeydown = (event) => {
    const at = groups.findIndex((group) => group.closest("tr").contains(event.target));
    const verdict = { t: 1, f: 0, u: unsure }[event.key.toLowerCase()];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key] ?? (verdict === undefined ? 0 : 1);
    if (at < 0 || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key.toLowerCase() === "d" && !event.repeat) document.getElementById("download").click();
    if (!step) return;
    event.preventDefault();
    // A key that is held down must not mark rows that nobody has read.
    if (verdict !== undefined && event.repeat) return;
    if (verdict !== undefined) groups[at].mark(verdict);
    node.moveTo(review.first + at + step);
  };
  return node;
}

function reviewView() {
  const chooser = html("input", { type: "file", id: "file" });
  const kept = html("select", { id: "lists", "aria-label": "Lists that this browser keeps" });
  const [marked, whole, forget] = [["download", "Download"], ["save", "Save the whole list"], ["forget", "Forget this list"]]
    .map(([id, words]) => html("button", { id }, words));
  const status = html("span", { id: "marked", "aria-live": "polite" });
  const [notice, unkept] = [html("div", { "aria-live": "polite" }), html("div")];
  const rows = reviewTable();
  const downloadName = () => (review.list && hasPairs(review.list) ? "same.tsv" : "judged.tsv");

  review.showMarks = () => {
    rows.showMarks();
    status.textContent = `${review.list?.marks.size ?? 0} marked`;
    marked.textContent = `Download ${downloadName()}`;
    marked.disabled = !review.list?.marks.size;
    whole.disabled = forget.disabled = !review.list;
    if (storage.hasFailed && !unkept.firstChild) unkept.append(problem("This browser is full, or set to keep nothing. Save the whole list before you leave the page."));
  };

  function draw() {
    kept.replaceChildren(...review.lists.map((list) => html("option", { value: list.id }, `${list.name} (${number(list.rows.length)} rows)`)));
    Object.assign(kept, { value: review.list?.id, hidden: review.lists.length < 2 });
    rows.draw();
  }

  function open(list, note = "") {
    Object.assign(review, { list, first: 0 });
    list?.rememberAsLast();
    notice.replaceChildren(...(note ? [html("p", {}, note)] : []));
    draw();
    if (list) rows.moveTo(Math.max(0, list.rows.findIndex((row) => list.markOf(row) === undefined)));
  }

  chooser.onchange = async () => {
    const [file] = chooser.files;
    if (!file) return;
    try {
      const found = rowsIn(await file.text());
      if (!found.length) throw new Error("it has no rows");
      const { list, note } = await listFor(file.name, found);
      open(list, note);
    } catch (error) {
      notice.replaceChildren(problem(`${file.name}: ${error.message}; choose a file that complete, audit, align, duplicates or this page has written`));
    }
    // So that the same file can be chosen again.
    chooser.value = "";
  };
  kept.onchange = () => open(review.lists.find((list) => list.id === kept.value));
  for (const [control, name, linesOf] of [[marked, downloadName, markedRows], [whole, () => "review.tsv", wholeList]]) {
    control.onclick = () => {
      download(name(), linesOf(review.list));
      review.isDownloaded = true;
    };
  }
  forget.onclick = async () => {
    const { list } = review;
    if (list.marks.size && !confirm(`Forget ${list.name} and its ${list.marks.size} marks?`)) return;
    await list.forget();
    review.lists = review.lists.filter((other) => other !== list);
    open(review.lists.at(-1) ?? null);
  };

  draw();
  rows.setAttribute("aria-busy", "true");
  addStoredLists().then(() => {
    rows.removeAttribute("aria-busy");
    if (!rows.isConnected) return;
    if (!review.list) return open(review.lists.find((list) => list.id === ReviewList.lastId()) ?? review.lists.at(-1) ?? null);
    draw();
    rows.moveTo(review.current);
  });
  const note = "Open the output of `complete`, `audit`, `align` or `duplicates`, with --explain for its reasons, or a download to go on with it. "
    + "Press T, F or U to mark a row true, false or unsure, the arrow keys to move, and D to download. "
    + "This browser keeps each list with its marks. `update --verdicts` takes the assertions back, and `update --same` the pairs.";
  return [html("div", {}, html("label", { for: "file" }, "List"), chooser, kept, marked, whole, forget, status), card("Review", note, [unkept, notice, rows], true)];
}
