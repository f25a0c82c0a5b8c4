// The points come most prominent first, so those get their names first where space is short.
function conceptMap({ points, clusters }, sources) {
  const width = Math.max(320, Math.min(1180, innerWidth - 64));
  const height = points.length > 300 ? 800 : 520;
  const search = html("input", { type: "search", id: "search" });
  const colouring = html("select", { id: "colouring" }, html("option", {}, "source"), html("option", {}, "cluster"));
  colouring.value = sources.length > 1 ? "source" : "cluster";
  const status = html("p", { id: "found", "aria-live": "polite" });
  const key = legend(sources);
  const canvas = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", tabindex: 0, class: "map", "aria-label": "Map. Plus and minus zoom, and the arrows move." });
  const dots = points.map(({ label }) => svg("circle", { class: "dot" }, svg("title", {}, label)));
  const names = svg("g");
  canvas.append(...[...dots].reverse(), names);
  const view = zoomable(canvas, width, height, draw);
  let marked = new Set();

  function draw() {
    const radius = Math.min(6, (points.length > 300 ? 3 : 4.5) * view.zoom() ** 0.3);
    points.forEach((point, i) => fill(dots[i], {
      cx: view.x(point.x), cy: view.y(point.y), r: marked.has(i) ? radius + 2 : radius,
      fill: colour(point[colouring.value]), class: marked.has(i) ? "dot marked" : "dot",
    }, []));
    key.hidden = colouring.value !== "source";
    const place = namePlacer(width, height);
    const nameOf = (i, style) => place(points[i].label, view.x(points[i].x), view.y(points[i].y) - radius - 3, 11, style);
    function clusterName({ name, x, y }) {
      for (const shift of [0, 19, -19]) {
        const placed = place(name, view.x(x), view.y(y) + shift, 15, "cluster");
        if (placed.length) return placed;
      }
      return [];
    }
    // From afar the clusters' names say more than their members' could.
    const isCrowded = points.length / view.zoom() ** 2 > 600;
    names.replaceChildren(
      ...[...marked].flatMap((i) => nameOf(i, "name marked")),
      ...(view.zoom() < 4 ? clusters : []).flatMap(clusterName),
      ...(isCrowded ? [] : [...points.keys()]).flatMap((i) => (marked.has(i) ? [] : nameOf(i, "name"))));
  }

  // Marks what the search box asks for, and gives the point that it names, if any.
  function mark() {
    const wanted = search.value.trim().toLowerCase();
    const where = (test) => [...points.keys()].filter((i) => test(points[i].label.toLowerCase()));
    const [exact] = where((label) => label === wanted);
    if (exact !== undefined) {
      marked = new Set([exact, ...points[exact].near]);
      status.textContent = `Nearest to ${points[exact].label}: ${points[exact].near.map((i) => points[i].label).join(", ")}`;
    } else {
      marked = new Set(wanted ? where((label) => label.includes(wanted)) : []);
      const named = [...marked].slice(0, 20).map((i) => points[i].label).join(", ") + (marked.size > 20 ? ", …" : "");
      status.textContent = wanted ? `${marked.size} on the map match${marked.size ? `: ${named}` : "."}` : "Type a label, or click a dot, to see its neighbours. Zoom in for more names, and drag to move.";
    }
    const found = points[exact ?? (marked.size === 1 ? [...marked][0] : -1)];
    view.keepInSight(found);
    draw();
    return found;
  }
  function find() {
    const found = mark();
    if (found) view.centreOn(found, Math.max(points.length > 300 ? 3 : 1, view.zoom()));
  }

  dots.forEach((dot, i) => { dot.onclick = () => { search.value = points[i].label; mark(); }; });
  search.oninput = find;
  colouring.onchange = draw;
  // A link to page.html#dog opens with that concept marked.
  function findFromAddress() {
    search.value = new URLSearchParams(`q=${location.hash.slice(1)}`).get("q");
    find();
  }
  addEventListener("hashchange", findFromAddress);
  findFromAddress();
  return [html("label", {}, "Find ", search), html("label", {}, "Colour by ", colouring), ...view.buttons, status, key, canvas];
}
