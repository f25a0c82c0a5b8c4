// Maps values to pixels, and gives round values to mark.
function scale(values, from, to, logarithmic) {
  const warp = logarithmic ? Math.log10 : (x) => x;
  const warped = values.map(warp).filter(Number.isFinite);
  let low = warped.reduce((a, b) => Math.min(a, b), Infinity);
  let high = warped.reduce((a, b) => Math.max(a, b), -Infinity);
  if (!(high > low)) [low, high] = warped.length ? [low - 1, low + 1] : [0, 1];
  const place = (x) => from + ((Math.max(low, warp(x)) - low) / (high - low)) * (to - from);
  place.ticks = [];
  if (logarithmic) {
    for (let power = Math.floor(low); power <= high; ++power) {
      for (const digit of high - low > 2.5 ? [1] : [1, 2, 5]) place.ticks.push(digit * 10 ** power);
    }
  } else {
    const unit = 10 ** Math.floor(Math.log10((high - low) / 6));
    const step = unit * [1, 2, 5, 10].find((m) => (high - low) / (unit * m) <= 7);
    for (let i = Math.ceil(low / step); i * step <= high + step / 1e6; ++i) place.ticks.push(i * step + 0);
  }
  place.ticks = place.ticks.filter((x) => warp(x) >= low - 1e-9 && warp(x) <= high + 1e-9);
  return place;
}

function frame(xs, ys, { xName, logX, logY }) {
  // Drawn at the size that it is shown at, so that its labels keep theirs.
  const width = Math.max(280, Math.min(580, document.documentElement.clientWidth - 44));
  const right = width - 20;
  const x = scale(xs, 58, right, logX);
  const y = scale(ys, 214, 10, logY);
  const node = svg("svg", { viewBox: `0 0 ${width} 252`, role: "img" },
    ...y.ticks.flatMap((t) => [
      svg("line", { class: "grid", x1: 58, x2: right, y1: y(t), y2: y(t) }),
      svg("text", { x: 52, y: y(t) + 4, "text-anchor": "end" }, number(t))]),
    ...x.ticks.map((t) => svg("text", { x: x(t), y: 230, "text-anchor": "middle" }, number(t))),
    svg("text", { x: (58 + right) / 2, y: 247, "text-anchor": "middle" }, xName));
  return { node, x, y };
}

// Each series is { points: [[x, y], ...], dashed, dotted, colour }.
function lineChart(series, options) {
  const all = series.flatMap((each) => each.points);
  const { node, x, y } = frame(all.map((p) => p[0]), all.map((p) => p[1]), options);
  series.forEach((each, i) => {
    const stroke = each.colour ?? colour(i);
    const points = each.points.map((p) => `${x(p[0])},${y(p[1])}`).join(" ");
    node.append(svg("polyline", { points, fill: "none", stroke, "stroke-width": 1.8, "stroke-dasharray": each.dashed ? "5 4" : "none" }));
    if (each.dotted || each.points.length === 1) node.append(...each.points.map((p) => svg("circle", { cx: x(p[0]), cy: y(p[1]), r: 3, fill: stroke })));
  });
  return node;
}

// shares[part][i] is the part's share of bar i.
function stackedBars(shares, xName) {
  const count = shares[0].length;
  const { node, x, y } = frame([0.5, count + 0.5], [0, 1], { xName });
  for (let i = 0; i < count; ++i) {
    const total = shares.reduce((sum, part) => sum + Math.max(0, part[i]), 0) || 1;
    let base = 0;
    shares.forEach((part, p) => {
      const top = base + Math.max(0, part[i]) / total;
      const box = { x: x(i + 0.55), width: x(1.9) - x(1), y: y(top), height: y(base) - y(top), fill: colour(p) };
      node.append(svg("rect", box, svg("title", {}, `${xName} ${i + 1}: ${number(part[i])}`)));
      base = top;
    });
  }
  return node;
}
