function drawLearned({ rules, reliability, relations, is_judged: isJudged, is_estimated: isEstimated, completeness, doubt }) {
  if (doubt) section("Completeness", `${doubt[0].toUpperCase()}${doubt.slice(1)}.`, []);
  if (completeness) {
    const [share, low, high] = completeness.map((x) => `${Math.round(100 * x)}%`);
    section("Completeness", completeness[1] === completeness[2] ? `The sources are taken to have ${share} of what is true, as --completeness said.`
      : `The sources seem to have ${share} of what is true, and between ${low} and ${high}.`, []);
  }
  if (reliability.length) {
    const against = isJudged ? "the judgements that it was fitted to"
      : isEstimated ? "an estimate, from the held-out assertions with such scores and the completeness above" : "whether it is among the assertions that were held out";
    section("Calibration", `How often an assertion is true, against its confidence. Truth is by ${against}. Dashed: a perfect match.`,
      [lineChart([{ points: reliability, dotted: true }, { points: [[0, 0], [1, 1]], dashed: true, colour: "#7a8190" }], { xName: "confidence" })]);
  }
  if (relations.length) {
    const rows = [...relations].sort((a, b) => b[1] - a[1]).map(([name, questions, mrr]) => [name, questions, Number(mrr.toFixed(3)), bar(mrr)]);
    section("Quality by relation", "The mean of 1 / rank of the right answer (MRR), on held-out questions. With few of them it is rough.",
      [html("div", { class: "scrolled", tabindex: 0 }, table(["Relation", "Questions", "MRR", ""], rows))]);
  }
  if (rules.length) {
    const rows = rules.map(([text, confidence, right, applied, isSampled]) => [text, confidence, ...[right, applied].map((n) => (isSampled ? `about ${n}` : n))]);
    section("Rules", "The most confident of those that it found, with how often each was right of the times that it applied. A confidence counts five more failures than were seen, so that a rare rule is not trusted.",
      [table(["Rule", "Confidence", "Right", "Applied"], rows)], true);
  }
}
