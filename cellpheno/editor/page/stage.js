
// The picture and its outlines. Points are [x, y] in the source's pixels, centres at whole numbers.

const KINDS = { C: "cell", K: "nucleus", S: "spindle", X: "ignore" };
const INKS = {
  C: ["#f0e442", "#ff9f43", "#ff7eb6", "#a6e65a", "#c9a0ff", "#ff6b6b"],
  K: ["#56b4e9", "#5eead4", "#93a8ff", "#d0f0ff"],
  S: ["#00c88c"],
  X: ["#b0b8c4"],
};
const view = { scale: 1, x: 0, y: 0 };

const inkOf = (name) => INKS[name[0]][(name.slice(1) - 1) % INKS[name[0]].length];
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const onScreen = ([x, y]) => [x * view.scale + view.x, y * view.scale + view.y];
const screenPoints = (points) => points.map((point) => onScreen(point).map((value) => value.toFixed(1))).join(" ");
const edges = (points) => points.map((point, index) => [point, points[(index + 1) % points.length]]);
const area = (points) => Math.abs(edges(points).reduce((sum, [a, b]) => sum + a[0] * b[1] - a[1] * b[0], 0)) / 2;

function pointOf(event) {
  const box = byId("stage").getBoundingClientRect();
  return [(event.clientX - box.left - view.x) / view.scale, (event.clientY - box.top - view.y) / view.scale];
}

function bounds(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return [left, top, Math.max(...xs) - left, Math.max(...ys) - top];
}

function middleOf(points) {
  const [left, top, width, height] = bounds(points);
  return [left + width / 2, top + height / 2];
}

// The heights at which an outline crosses an upright line.
const crossings = (points, x) =>
  edges(points).filter(([a, b]) => a[0] > x !== b[0] > x).map(([a, b]) => a[1] + (x - a[0]) * (b[1] - a[1]) / (b[0] - a[0]));
const encloses = (points, [x, y]) => crossings(points, x).filter((height) => height < y).length % 2 === 1;

// Inside a cell, and above its nucleus.
function headOf(points) {
  const [x] = middleOf(points), [top, bottom] = crossings(points, x).sort((a, b) => a - b);
  return [x, top + 0.16 * (bottom - top)];
}

function distanceTo(points, point) {
  return Math.min(...edges(points).map(([a, b]) => {
    const [dx, dy] = [b[0] - a[0], b[1] - a[1]];
    const along = Math.min(Math.max(((point[0] - a[0]) * dx + (point[1] - a[1]) * dy) / (dx * dx + dy * dy || 1), 0), 1);
    return distance([a[0] + along * dx, a[1] + along * dy], point);
  }));
}

function showPicture(bitmap) {
  const canvas = Object.assign(byId("picture"), { width: bitmap.width, height: bitmap.height });
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
}

function showContrast() {
  const [contrast, brightness] = ["contrast", "brightness"].map((id) => 2 ** byId(id).valueAsNumber);
  byId("picture").style.filter = `brightness(${brightness}) contrast(${contrast})`;
}

function zoomTo([left, top, width, height], share) {
  const { clientWidth, clientHeight } = byId("stage");
  view.scale = share * Math.min(clientWidth / width, clientHeight / height);
  view.x = clientWidth / 2 - (left + width / 2) * view.scale;
  view.y = clientHeight / 2 - (top + height / 2) * view.scale;
  renderStage();
}

function zoomToEggs(eggs = app.shown.eggs) {
  if (eggs.length) zoomTo(bounds(eggs.flatMap((egg) => egg.shell)), 0.84);
  else zoomTo(app.state.box, 0.98);
}

function zoomBy(factor, about = null) {
  const [x, y] = about ? onScreen(about) : [byId("stage").clientWidth / 2, byId("stage").clientHeight / 2];
  const by = Math.min(Math.max(view.scale * factor, 0.05), 60) / view.scale;
  Object.assign(view, { scale: view.scale * by, x: x - (x - view.x) * by, y: y - (y - view.y) * by });
  renderStage();
}

function tag(text, point, ink, down = 0) {
  const [x, y] = onScreen(point);
  return svg("text", { x, y: y + down, fill: ink }, text);
}

function outlineOf({ kind, name, title, points }) {
  const chosen = name === app.selected, ink = inkOf(name);
  const common = { points: screenPoints(points), fill: "none" };
  return svg("g", { "data-name": name },
    svg("polygon", { ...common, stroke: "#0007", "stroke-width": chosen ? 4.5 : 3.2 }),
    svg("polygon", { ...common, stroke: ink, "stroke-width": chosen ? 2.6 : 1.5, fill: ink, "fill-opacity": kind === "ignore" ? 0.35 : chosen ? 0.1 : 0 }),
    kind === "cell" ? tag(`${name} ${title ?? ""}`, headOf(points), ink) : tag(name, middleOf(points), ink));
}

function eggOf({ shell, poles }, index) {
  const ink = "#cc79a7", known = app.state.embryos[index]?.numbers.anterior_cue;
  const beyond = poles[0].map((value, axis) => value + (value - poles[1][axis]) * 14 / view.scale / distance(...poles));
  return [
    svg("polygon", { points: screenPoints(shell), fill: "none", stroke: ink, "stroke-dasharray": "2 5", opacity: 0.8 }),
    known && tag("A", beyond, "#ffb3dd"),
    app.shown.eggs.length > 1 && tag(`embryo ${index + 1}`, [middleOf(shell)[0], bounds(shell)[1]], ink, -10),
  ];
}

function renderStage() {
  if (!app.shown) return;
  const [left, top, width, height] = app.state.box, canvas = byId("picture");
  const [x, y] = onScreen([left - 0.5, top - 0.5]), told = !app.shown.eggs.length && app.state.embryos[0].anterior;
  canvas.style.transform = `translate(${x}px, ${y}px) scale(${view.scale * width / canvas.width}, ${view.scale * height / canvas.height})`;
  byId("overlay").replaceChildren(svg("g", {},
    app.shown.eggs.map(eggOf),
    told && tag("A", told, "#ffb3dd"),
    svg("g", { opacity: app.tool === "template" ? 0.25 : 1 }, (gesture?.shapes ?? app.shown.shapes).map(outlineOf)),
    TOOLS[app.tool].marks?.()));
}
