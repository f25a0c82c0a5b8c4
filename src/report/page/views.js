// A view gives its controls and its cards, for a query and what /health says of the model.
const listed = 10;
const documentsListed = 20;
const rounded = (x) => (x > 0.999 && x < 1 ? x : Number(x.toFixed(3)));

function withEvidence(prediction) {
  const reasons = prediction.evidence ? reasonList(prediction.evidence)
    : html("ul", { class: "reasons" }, ...prediction.support.map((ground) => html("li", {}, inWords(ground), ` [${ground.sources.join(", ")}]`)));
  return html("div", {}, inWords(prediction), reasons.firstChild ? html("details", {}, html("summary", {}, "Why"), reasons) : "");
}

function partiesOf(row) {
  const denial = row.denied_by ? `denied by ${row.denied_by.join(", ")}` : "";
  return [row.sources.join(", "), denial].filter(Boolean).join("; ");
}

function conceptView(query, model) {
  const controls = searchBox("concept", model.has_assertions ? "Concept" : "Word", query);
  if (!query) return [controls, card("Look something up", "Type a label, and press Enter.", [], true)];
  const cards = [answerCard("Neighbours", "The most alike first.", (top) => ask("similar", [query], { top }),
    (rows) => table(["Label", "Score"], rows.map((row) => [linkTo("concept", row.label), rounded(row.score)])), { first: listed })];
  if (!model.has_assertions) return [controls, ...cards];
  cards.push(answerCard("Known", "What the sources say. A negative weight is a denial.", (top) => ask("known", [query], { top }),
    (rows) => table(["Assertion", "Source", "Weight"], rows.map((row) => [inWords(row), partiesOf(row), rounded(row.weight)])), { first: listed, counts: true }));
  const note = model.is_learned ? "What no source says yet, with a confidence from 0 to 1."
    : "What no source says yet. After `blendspace learn`, each has a confidence.";
  cards.push(answerCard("Predicted", note, (top) => ask("predict", [query, "_", "_"], { top, new: true, explain: true }),
    (rows) => table(["Assertion", model.is_learned ? "Confidence" : "Score"],
      rows.map((row) => [withEvidence(row), rounded(row.confidence ?? row.score)])), { wide: true, first: listed }));
  return [controls, ...cards];
}

const linkedDocument = (row) => shownDocument(row, (heading) => html("a", { href: addressOf("document", row.id) }, heading));
const documentTable = (rows) => table(["Document", "Score"], rows.map((row) => [linkedDocument(row), rounded(row.score)]));

function searchView(query) {
  const controls = searchBox("search", "Search for", query);
  if (!query) return [controls, card("Search the documents", "Type some words, and press Enter.", [], true)];
  return [controls, answerCard("Documents", "The best first. Follow one to read it, and to see those like it.", (top) => ask("search", [query], { top }), documentTable, { wide: true, first: documentsListed })];
}

function documentView(id, model) {
  const reading = ([{ title, text }]) => html("div", {}, html("h3", {}, title), html("p", { class: "reading" }, text));
  const own = model.has_text ? [answerCard("Document", id, () => ask("show", [id]), reading, { wide: true })] : [];
  const note = `The most alike first.${model.has_text ? "" : " To read documents here, build the model with --keep-text."}`;
  return [searchBox("search", "Search for", ""), ...own,
    answerCard(model.has_text ? "Like it" : `Like ${id}`, note, (top) => ask("recommend", [id], { top }), documentTable, { wide: true, first: documentsListed })];
}

function axesView(_query, model) {
  const links = (view, rows, key) => html("span", {}, ...rows.flatMap((row, i) => [i ? " · " : "", linkTo(view, row[key])]));
  const words = (rows) => links("concept", rows, "label");
  const columns = model.has_topics
    ? { Topic: (row) => row.axis, Share: (row) => rounded(row.value), Words: (row) => html("div", {}, words(row.words), html("div", { class: "snippet" }, row.phrases.map((phrase) => phrase.label).join(" · "))) }
    : { Axis: (row) => row.axis, "One end": (row) => words(row.positive), "The other": (row) => words(row.negative) };
  if (model.has_documents) columns.Documents = (row) => (model.has_text ? html("div", {}, ...row.documents.map(linkedDocument)) : links("document", row.documents, "id"));
  const count = model.has_topics ? model.rank : Math.min(model.rank, 50);
  return [html("div"), answerCard(model.has_topics ? "Topics" : "Axes", `${count} of ${model.rank}.`, () => ask("axes", [], { count, top: 10, documents: 3 }),
    (rows) => table(Object.keys(columns), rows.map((row) => Object.values(columns).map((cell) => cell(row)))), { wide: true })];
}
