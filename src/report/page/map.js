// The points come most prominent first, so those get their names first where space is short.
function conceptMap(points) {
  const [width, height] = [1180, 520];
  const axes = points[0].at.length;
  const chooser = (chosen) => {
    const node = html("select", {}, ...points[0].at.map((_, i) => html("option", {}, String(i + 1))));
    node.selectedIndex = Math.min(chosen, axes - 1);
    return node;
  };
  const across = chooser(axes > 2 ? 1 : 0);
  const up = chooser(axes > 2 ? 2 : 1);
  const search = html("input", { type: "search", id: "search" });
  const status = html("p", { id: "found", "aria-live": "polite" });
  const canvas = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img" });

  function marked() {
    const wanted = search.value.trim().toLowerCase();
    const where = (test) => [...points.keys()].filter((i) => test(points[i].label.toLowerCase()));
    const [exact] = where((label) => label === wanted);
    if (exact !== undefined) {
      status.textContent = `Nearest to ${points[exact].label}: ${points[exact].near.map((i) => points[i].label).join(", ")}`;
      return [exact, ...points[exact].near];
    }
    const found = wanted ? where((label) => label.includes(wanted)) : [];
    status.textContent = wanted ? `${found.length} on the map match.` : "Type a label, or click a dot, to see its neighbours.";
    return found;
  }

  function draw() {
    const x = scale(points.map((p) => p.at[across.selectedIndex]), 12, width - 110);
    const y = scale(points.map((p) => p.at[up.selectedIndex]), height - 12, 12);
    const chosen = new Set(marked());
    const [dots, names, boxes] = [[], [], []];
    for (const i of new Set([...chosen, ...points.keys()])) {
      const { label, at } = points[i];
      const [cx, cy] = [x(at[across.selectedIndex]), y(at[up.selectedIndex])];
      const dot = svg("circle", { cx, cy, r: chosen.has(i) ? 5 : 3, class: chosen.has(i) ? "dot marked" : "dot" }, svg("title", {}, label));
      dot.onclick = () => { search.value = label; draw(); };
      dots.unshift(dot);
      const right = cx + 14 + 7 * label.length;
      if (boxes.length > 160 || boxes.some((b) => b.cx < right && cx < b.right && Math.abs(b.cy - cy) < 15)) continue;
      boxes.push({ cx, cy, right });
      names.push(svg("text", { x: cx + 6, y: cy + 4, class: "name" }, label));
    }
    canvas.replaceChildren(...dots, ...names);
  }

  search.oninput = across.onchange = up.onchange = draw;
  // A link to page.html#dog opens with that concept marked.
  search.value = new URLSearchParams(`q=${location.hash.slice(1)}`).get("q");
  draw();
  return [html("label", {}, "Find ", search), html("label", {}, "Axis across ", across), html("label", {}, "up ", up), status, canvas];
}
