const topicName = (topic, words) => topic.words.slice(0, words).map((word) => word.label).join(" ");

function topicDetails(topic, l, share) {
  const facts = [`${(100 * share).toFixed(1)}% of the words`, ...(topic.coherence === null ? [] : [`coherence ${topic.coherence.toFixed(2)}`])];
  const likeliest = Math.max(...topic.words.map((word) => word.score));
  const words = table(["Word", "Probability", ""], topic.words.map((word) => [word.label, word.score, bar(word.score / likeliest)]));
  const beside = html("div");
  if (topic.phrases.length) beside.append(html("h3", {}, "Phrases"), html("p", {}, topic.phrases.join(" · ")));
  if (topic.documents.length) beside.append(table(["Document", "Share"], topic.documents.map((row) => [shownDocument(row, (text) => text), row.score])));
  return [html("h3", {}, `Topic ${l + 1}: ${facts.join(", ")}`), html("div", { class: "beside" }, words, beside)];
}

function topicMap(topics, shares, choose) {
  const width = Math.max(320, Math.min(1180, innerWidth - 64));
  const height = topics.length > 50 ? 700 : 480;
  const canvas = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", tabindex: 0, class: "map", "aria-label": "Map of topics" });
  const circles = topics.map((topic, l) => Object.assign(
    svg("circle", { class: "dot", r: 3 + 24 * Math.sqrt(shares[l] / shares[0]), fill: colour(l) }, svg("title", {}, `${l + 1}. ${topicName(topic, 6)}`)),
    { onclick: () => choose(l) }));
  const names = svg("g");
  canvas.append(...circles, names);
  const view = zoomable(canvas, width, height, draw);
  function draw() {
    const place = namePlacer(width, height);
    topics.forEach(({ x, y }, l) => fill(circles[l], { cx: view.x(x), cy: view.y(y) }, []));
    names.replaceChildren(...topics.flatMap((topic, l) => place(topicName(topic, 2), view.x(topic.x), view.y(topic.y) + 4, 12, "name")));
  }
  draw();
  return { content: [...view.buttons, canvas], circles };
}

function drawTopics({ topics, values }) {
  const chooser = html("select", { id: "topic" }, ...topics.map((topic, l) => html("option", {}, `${l + 1}. ${topicName(topic, 4)}`)));
  const details = html("div", { id: "details", "aria-live": "polite" });
  const map = topicMap(topics, values, choose);
  function choose(l) {
    chooser.selectedIndex = l;
    map.circles.forEach((circle, other) => circle.classList.toggle("marked", other === l));
    details.replaceChildren(...topicDetails(topics[l], l, values[l]));
  }
  chooser.onchange = () => choose(chooser.selectedIndex);
  choose(0);
  section("Map of topics", "Topics with like words lie together, and a larger circle has more of the corpus. Click one to read it below.",
    [...map.content, html("label", {}, "Topic ", chooser), details], true);
  const rows = topics.map((topic, l) => [l + 1, values[l], topic.coherence, topic.words.slice(0, 8).map((word) => word.label).join(" · "), topic.phrases.slice(0, 3).join(" · ")]);
  section("Topics", `The first ${topics.length} of ${values.length}. Coherence is 0 for words that meet by chance, and 1 for those that are never apart.`,
    [table(["Topic", "Share", "Coherence", "Words", "Phrases"], rows)], true);
}
