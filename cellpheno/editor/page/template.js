
// A meta-template that is being placed: its name, and the egg's two tips.

const USUAL_EGG_UM = 52;
const STAGES = { mitosis: "meeting", undivided: "meeting", past_four_cells: "four_cells" };
let placed = null;

function startTemplate() {
  const egg = app.shown.eggs[app.embryo], [left, top, width, height] = app.state.box;
  const half = Math.min(USUAL_EGG_UM / app.state.pixel_um, 0.8 * width) / 2;
  const tips = egg?.poles ?? placed?.tips ?? [-half, half].map((dx) => [left + width / 2 + dx, top + height / 2]);
  const name = [STAGES[egg?.stage], egg?.stage, placed?.name].find((each) => each in app.state.templates);
  placed = { tips, name: name ?? Object.keys(app.state.templates)[0], mirrored: false };
}

function templateShapes() {
  const [[ax, ay], [px, py]] = placed.tips, side = placed.mirrored ? -1 : 1;
  const at = ([x, y]) => [(ax + px) / 2 + x * (px - ax) - side * y * (py - ay), (ay + py) / 2 + x * (py - ay) + side * y * (px - ax)];
  return app.state.templates[placed.name].map(({ kind, points }) => ({ kind, points: points.map(at) }));
}

function templateMarks() {
  return [
    templateShapes().map(({ kind, points }) =>
      svg("polygon", { points: screenPoints(points), fill: "#fff1", stroke: inkOf(kind === "cell" ? "C1" : "K1"), "stroke-width": 2, "stroke-dasharray": "7 4" })),
    placed.tips.map((tip, end) => {
      const [cx, cy] = onScreen(tip);
      return [svg("circle", { id: `tip-${end}`, cx, cy, r: 12, fill: "#1f6a9c", stroke: "#fff" }), tag("AP"[end], tip, "#fff")];
    }),
  ];
}

// A tip turns and scales it about the other; its body moves it.
function moveTemplate(from) {
  const tips = placed.tips, end = tips.findIndex((tip) => within(tip, from, 2 * GRAB_PX));
  if (end < 0 && !templateShapes().some((shape) => encloses(shape.points, from))) return panning(from);
  return {
    move([x, y]) {
      placed.tips = tips.map((tip, which) => (end < 0 || which === end ? [tip[0] + x - from[0], tip[1] + y - from[1]] : tip));
    },
    end() {},
  };
}

function layTemplate(fit) {
  const [[ax, ay], [px, py]] = placed.tips, { name, mirrored } = placed;
  app.selected = null;
  once("template", {
    name, mirrored, fit,
    centre: [(ax + px) / 2, (ay + py) / 2],
    angle_deg: Math.atan2(py - ay, px - ax) * 180 / Math.PI,
    length: distance(...placed.tips),
  });
  render();
}

function templateControls() {
  const change = (values) => () => { Object.assign(placed, values); render(); };
  return [
    Object.keys(app.state.templates).map((name) =>
      el("button", { "aria-pressed": name === placed.name, onclick: change({ name }) }, words(name))),
    el("button", { "aria-pressed": placed.mirrored, onclick: change({ mirrored: !placed.mirrored }) }, "Mirror"),
    el("button", { onclick: () => layTemplate(false) }, "Keep as it lies"),
    el("button", { class: "primary", onclick: () => layTemplate(true) }, "Fit template"),
    el("span", { class: "note" }, "Drag it to move it, and a tip to turn and scale it"),
  ];
}
