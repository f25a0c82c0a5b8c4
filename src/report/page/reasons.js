// A row's evidence in plain words.
const meanings = {
  embeddings: "The pattern of the whole base",
  axes: "The model's axes",
  blend: "The blend of all sources",
  paths: "A chain of assertions between the two",
  constants: "A rule about these very concepts",
  analogues: "What similar concepts have",
  neighbours: "Their neighbours in common",
  relations: "The relations that they have",
  sources: "The sources that speak of them",
  bridges: "What is said of linked concepts",
  words: "The words within the phrase",
  text: "Their names and descriptions",
  attributes: "Their numbers and dates",
  exclusion: "Whether something known excludes it",
  expected: "How much support a real assertion would have",
  denial: "A source denies it",
  shared: "What is said of both",
  differences: "Where they give different answers",
  names: "Their names",
};

// A contribution is added to the logarithm of the odds.
function force(contribution) {
  const size = Math.abs(contribution);
  return `${size > 2 ? "strongly " : size < 0.5 ? "slightly " : ""}${contribution > 0 ? "for" : "against"}`;
}

// `counts` is where every score starts, and so is no reason.
function reasonList(evidence, most = Infinity) {
  const telling = evidence.filter(({ kind, contribution }) => kind !== "counts" && Math.abs(contribution) >= 0.1)
    .sort((a, b) => Math.abs(b.contribution) - Math.abs(a.contribution)).slice(0, most);
  const item = ({ kind, contribution, because }) => html("li", {}, html("b", {}, `${meanings[kind] ?? kind}: ${force(contribution)}.`), because ? ` ${because}` : "");
  return html("ul", { class: "reasons" }, ...(telling.length ? telling.map(item) : [html("li", {}, "Nothing speaks for it or against it, but how common its concepts are.")]));
}
