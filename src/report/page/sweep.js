// The image of the unit circle under the rank-one blend, in the plane of the two left vectors.
function ellipses(sweep) {
  const count = Math.min(5, sweep.points.length);
  const chosen = Array.from({ length: count }, (_, i) => sweep.points[Math.round((i * (sweep.points.length - 1)) / Math.max(1, count - 1))]);
  const [cu, cv] = [sweep.left_cosine, sweep.right_cosine];
  const [su, sv] = [Math.sqrt(1 - cu * cu), Math.sqrt(1 - cv * cv)];
  const node = svg("svg", { viewBox: "0 0 580 200", role: "img" });
  chosen.forEach((point, i) => {
    const b = point.weight * sweep.varied_value;
    const k = [[sweep.rest_value + b * cu * cv, b * cu * sv], [b * su * cv, b * su * sv]];
    const product = (r, s) => k[r][0] * k[s][0] + k[r][1] * k[s][1];
    const degrees = (Math.atan2(2 * product(0, 1), product(0, 0) - product(1, 1)) * 90) / Math.PI;
    const unit = 52 / point.closed_form[0];
    const centre = (580 * (i + 0.5)) / count;
    node.append(
      svg("g", { transform: `translate(${centre} 85)` },
        svg("line", { x2: 54, stroke: colour(0) }),
        svg("line", { x2: 54 * cu, y2: -54 * su, stroke: colour(1) }),
        svg("g", { transform: `rotate(${-degrees})`, stroke: "currentColor", fill: "none" },
          svg("ellipse", { rx: 52, ry: Math.max(0.5, unit * point.closed_form[1]) }),
          svg("line", { x1: -52, x2: 52, "stroke-dasharray": "3 3" }))),
      svg("text", { x: centre, y: 170, "text-anchor": "middle" }, `weight ${number(point.weight)}`));
  });
  return [node, legend(["first axis of the rest", `first axis of ${sweep.varied}`])];
}

// Returns the line below the title.
function drawSweep(sweep) {
  const { points, varied } = sweep;
  const rank = Math.min(...points.map((point) => point.singular_values.length));
  const curve = (value) => points.map((point) => [point.weight, value(point)]);
  const curves = (count, value) => Array.from({ length: count }, (_, l) => ({ points: curve((point) => value(point, l)) }));
  const logarithmic = points[0].weight > 0;
  const options = { xName: `weight of ${varied}`, logX: logarithmic };
  const closed = curves(2, (point, l) => point.closed_form[l]).map((each) => ({ ...each, dashed: true, colour: "currentColor" }));
  section("Singular values", "Where curves approach and repel, their axes mix the sources. Dashed: the closed form for rank-one parts.",
    [lineChart([...curves(rank, (point, l) => point.singular_values[l]), ...closed], { ...options, logY: logarithmic })]);
  const part = sweep.parts.indexOf(varied);
  const shown = Math.min(rank, 4);
  section(`The share of ${varied}`, "In each of the first axes.",
    [lineChart(curves(shown, (point, l) => point.shares[part][l]), options), legend(Array.from({ length: shown }, (_, l) => `axis ${l + 1}`))]);
  section("Veering ellipses", "The blend's first axis (dashed) turns from one source to the other.", ellipses(sweep));
  return `${sweep.parts.join(" + ")} · ${points.length} weights · cosine of the first left vectors ${number(sweep.left_cosine)}`;
}
