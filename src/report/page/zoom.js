// The side of the square in which the program gives places.
const placeRange = 10000;
const mostZoom = 40;

// Lets the wheel, a drag, the keyboard and three buttons move over a drawing. `redraw` is called
// after each move, and asks view.x and view.y where things now lie.
function zoomable(canvas, width, height, redraw) {
  const margin = 30;
  let [zoom, left, top] = [1, 0, 0];
  const unzoomed = (place, size) => margin + (place / placeRange) * (size - 2 * margin);

  function moveTo(newZoom, newLeft, newTop) {
    const within = (offset, size) => Math.min(0, Math.max(size * (1 - newZoom), offset));
    [zoom, left, top] = [newZoom, within(newLeft, width), within(newTop, height)];
    redraw();
  }
  // The buttons and keys zoom about the place of interest, while that is in sight.
  let interest = null;
  function anchor() {
    const [x, y] = interest ? [left + zoom * unzoomed(interest.x, width), top + zoom * unzoomed(interest.y, height)] : [];
    return x >= 0 && x <= width && y >= 0 && y <= height ? [x, y] : [width / 2, height / 2];
  }
  function zoomAt(factor, [x, y] = anchor()) {
    const ratio = Math.min(mostZoom, Math.max(1, zoom * factor)) / zoom;
    moveTo(zoom * ratio, x - (x - left) * ratio, y - (y - top) * ratio);
  }
  const pointed = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(canvas.getScreenCTM().inverse());

  // A plain wheel goes on scrolling the page until the reader has taken hold of the map.
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && document.activeElement !== canvas) return;
    event.preventDefault();
    zoomAt(event.deltaY < 0 ? 1.25 : 0.8, [pointed(event).x, pointed(event).y]);
  }, { passive: false });
  let held = null;
  canvas.onpointerdown = (event) => { held = { x: pointed(event).x - left, y: pointed(event).y - top }; };
  canvas.onpointerup = canvas.onpointerleave = () => { held = null; };
  canvas.onpointermove = (event) => held && zoom > 1 && moveTo(zoom, pointed(event).x - held.x, pointed(event).y - held.y);
  const step = 80;
  const keys = {
    "+": () => zoomAt(2), "=": () => zoomAt(2), "-": () => zoomAt(0.5), 0: () => moveTo(1, 0, 0),
    ArrowLeft: () => moveTo(zoom, left + step, top), ArrowRight: () => moveTo(zoom, left - step, top),
    ArrowUp: () => moveTo(zoom, left, top + step), ArrowDown: () => moveTo(zoom, left, top - step),
  };
  canvas.onkeydown = (event) => {
    if (!Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]();
  };
  const button = (text, key) => Object.assign(html("button", { type: "button" }, text), { onclick: keys[key] });
  return {
    x: (place) => left + zoom * unzoomed(place, width),
    y: (place) => top + zoom * unzoomed(place, height),
    zoom: () => zoom,
    keepInSight: (place) => { interest = place; },
    centreOn: ({ x, y }, newZoom) => moveTo(newZoom, width / 2 - newZoom * unzoomed(x, width), height / 2 - newZoom * unzoomed(y, height)),
    buttons: [button("Zoom in", "+"), " ", button("Zoom out", "-"), " ", button("Whole map", "0")],
  };
}

// Gives a function that makes a text at a place, unless that would cover an earlier one.
function namePlacer(width, height) {
  const boxes = [];
  return (text, x, y, size, style) => {
    const half = 0.3 * size * text.length + 3;
    if (x < 0 || x > width || y < size || y > height) return [];
    const middle = Math.min(width - half, Math.max(half, x));
    if (boxes.some((box) => Math.abs(box.middle - middle) < box.half + half && Math.abs(box.y - y) < size + 3)) return [];
    boxes.push({ middle, half, y });
    return [svg("text", { x: middle, y, class: style, "text-anchor": "middle" }, text)];
  };
}
