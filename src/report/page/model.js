const numbered = (values) => values.map((value, i) => [i + 1, value]);

function drawSpectrum(data) {
  const series = [{ points: numbered(data.values) }];
  if (data.union_spectrum) series.push({ points: numbered(data.union_spectrum), dashed: true });
  const note = data.topics ? "Each topic's share of the tokens."
    : data.union_spectrum ? "Singular values. Dashed: the largest ones if the sources did not interact." : "Singular values.";
  section("Spectrum", note, [lineChart(series, { xName: data.topics ? "topic" : "axis" })]);
}

function drawAccuracy(data) {
  if (data.explained_variance_ratio) {
    let sum = 0;
    const points = numbered(data.explained_variance_ratio.map((ratio) => (sum += ratio)));
    section("Explained variance", "The share that the first axes explain together.", [lineChart([{ points }], { xName: "axis" })]);
  }
  if (data.convergence) {
    const points = data.convergence.flatMap((value, i, all) => (i % 2 ? [[all[i - 1], value]] : []));
    section("Convergence", data.topics ? "Log-likelihood, or its bound, per token." : "The objective.", [lineChart([{ points }], { xName: "iteration" })]);
  }
  if (data.residuals) {
    section("Residuals", "Relative, recomputed in float64 from the stored factors.",
      [lineChart([{ points: numbered(data.residuals) }], { xName: "axis", logY: true })]);
  }
}

function drawShares(data) {
  const { blocks } = data.about;
  const names = [...new Set(blocks.map((block) => block.name))];
  const rank = data.values.length;
  const ofPart = (name, value) => blocks.reduce((sum, block, b) => sum + (block.name === name ? value(b) : 0), 0);
  const shares = names.map((name) => data.values.map((_, l) => ofPart(name, (b) => data.shares[b * rank + l])));
  section("Who makes each axis", "An axis of several colours reasons across sources.", [stackedBars(shares, "axis"), legend(names)]);
}

function drawSources(data) {
  const { sources, blocks, notes } = data.about;
  const several = sources.length > 1;
  const rows = sources.map((s) => [s.name, s.account.used, s.labels, s.weight, ...(several ? s.shared_labels : [])]);
  const content = [table(["Source", "Records", "Labels", "Weight", ...(several ? sources.map((s) => `∩ ${s.name}`) : [])], rows)];
  if (data.losses) {
    const whole = data.losses.reduce((a, b) => a + b, 0) || 1;
    content.push(html("br"), table(["Block", "Cells", "Share of the loss"],
      blocks.map((block, b) => [`${block.name} (${block.role})`, block.cells, data.losses[b] / whole])));
  }
  section("Sources and overlap", several ? "∩ counts the labels that two sources share." : "What was read.", [...content, ...notes.map((note) => html("p", {}, note))]);
}

function drawAxes(data) {
  const list = (labels) => labels.join(" · ");
  const shown = `The first ${data.axes.length} of ${data.values.length}.`;
  const rows = data.axes.map((axis, l) => [l + 1, data.values[l], list(axis.high), list(axis.low)]);
  section("The ends of each axis", shown, [table(["Axis", "σ", "Positive end", "Negative end"], rows)], true);
}

function drawMap({ map, about }) {
  const note = `The ${number(map.points.length)} most prominent labels, each near its neighbours. How far apart two groups lie means little.`;
  section("Map", note, conceptMap(map, about.sources.map((source) => source.name)), true);
}

// Returns the line below the title.
function drawModel(data) {
  if (data.topics) drawTopics(data);
  if (data.map) drawMap(data);
  if (data.learned) drawLearned(data.learned);
  drawSpectrum(data);
  if (data.shares) drawShares(data);
  drawAccuracy(data);
  drawSources(data);
  if (data.categories) section("Categories", "The largest, by the training documents that have their label or one below it.", [table(["Id", "Name", "Level", "Documents"], data.categories)], true);
  if (data.axes) drawAxes(data);
  const { rows, columns, nonzeros, figures } = data.about;
  // Of the learning's many figures, one says how good it is.
  const shown = Object.entries(figures).filter(([name]) => !name.startsWith("learn") || name === "learned_mrr_all");
  return [data.method, `k = ${data.values.length}`, `${number(rows)} × ${number(columns)}`, `${number(nonzeros)} cells`,
    ...shown.map(([name, value]) => `${name.replaceAll("_", " ")} ${number(value)}`)].join(" · ");
}
