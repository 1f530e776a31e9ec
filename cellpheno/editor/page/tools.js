
// A tool's `start` begins a gesture: {move(point), end(point, moved), edits, shapes}.

const GRAB_PX = 9; // on the screen, as are the rest
const CLICK_PX = 4;
const BRUSH_PX = 70; // so zooming in makes a finer brush
const STROKE_PX = 3;
let gesture = null, stroke = [], pointer = null;

const within = (a, b, pixels) => distance(a, b) * view.scale <= pixels;
const selectedShape = () => app.shown.shapes.find((shape) => shape.name === app.selected);
const workedKind = () => (selectedShape()?.kind === "nucleus" ? "nucleus" : "cell");

function dropStroke() {
  stroke = [];
}

function freeName(letter) {
  let number = 1;
  while (app.shown.shapes.some((shape) => shape.name === letter + number)) number++;
  return letter + number;
}

function setTool(tool) {
  if (gesture) return;
  dropStroke();
  app.tool = tool;
  if (tool === "draw") app.selected ??= freeName("C");
  if (tool === "template") startTemplate();
  render();
}

// Choosing an outline that the frame lacks is asking to draw it.
function select(name) {
  app.selected = name;
  setTool(name && !selectedShape() ? "draw" : "adjust");
}

function outlineAt(point) {
  const reach = (shape) => distanceTo(shape.points, point) * view.scale - (shape.name === app.selected ? 3 : 0);
  return app.shown.shapes.filter((shape) => reach(shape) <= GRAB_PX).sort((a, b) => reach(a) - reach(b))[0];
}

const shapeAt = (point) =>
  app.shown.shapes.filter((shape) => encloses(shape.points, point)).sort((a, b) => area(a.points) - area(b.points))[0];

function panning(from, onClick = null) {
  return {
    move(point) {
      view.x += (point[0] - from[0]) * view.scale;
      view.y += (point[1] - from[1]) * view.scale;
    },
    end: (point, moved) => moved || onClick?.(),
  };
}

// Points of the chosen shapes follow the pointer, each by its weight.
function dragging(from, chosen, weight) {
  const shapes = app.shown.shapes;
  return {
    edits: true,
    move([x, y]) {
      const follow = (point) => [point[0] + (x - from[0]) * weight(point), point[1] + (y - from[1]) * weight(point)];
      this.shapes = shapes.map((shape) => (chosen.includes(shape) ? { ...shape, points: shape.points.map(follow) } : shape));
    },
    end(point, moved) {
      if (moved) saveShapes(this.shapes);
    },
  };
}

function adjust(point, event) {
  const grabbed = outlineAt(point), inside = shapeAt(point);
  if (grabbed) {
    // A wall is the edge of two cells, which move together unless Alt is down.
    const near = Math.max(GRAB_PX / view.scale, 1 / app.state.pixel_um);
    const shares = (shape) => !event.altKey && grabbed.kind === "cell" && shape.kind === "cell" && distanceTo(shape.points, point) <= near;
    const radius = BRUSH_PX / view.scale;
    app.selected = grabbed.name;
    return dragging(point, app.shown.shapes.filter((shape) => shape === grabbed || shares(shape)),
      (other) => (1 + Math.cos(Math.PI * Math.min(distance(other, point) / radius, 1))) / 2);
  }
  if (inside && (inside.kind !== "cell" || event.shiftKey)) {
    app.selected = inside.name;
    return dragging(point, [inside], () => 1);
  }
  return panning(point, () => { app.selected = inside?.name ?? null; });
}

// A drag is a freehand line. Clicks are corners, until the first, or the last, is clicked again.
function stroking(point, commit, cornersEnough) {
  const corners = stroke.length;
  if (corners > 1 && (within(point, stroke[0], GRAB_PX) || within(point, stroke.at(-1), CLICK_PX))) {
    return { end: commit };
  }
  stroke.push(point);
  return {
    edits: true,
    move: (next) => within(next, stroke.at(-1), STROKE_PX) || stroke.push(next),
    end: (last, moved) => ((moved && !corners) || stroke.length >= cornersEnough) && commit(),
  };
}

function closeOutline() {
  const drawn = { kind: KINDS[app.selected[0]], name: app.selected, points: stroke };
  if (stroke.length < 3) return;
  const shapes = app.shown.shapes.map((shape) => (shape.name === drawn.name ? { ...shape, ...drawn } : shape));
  dropStroke();
  app.tool = "adjust";
  saveShapes(selectedShape() ? shapes : [...shapes, drawn]);
}

function once(action, details) {
  act(action, { frame: app.frame, ...details });
  dropStroke();
  app.tool = "adjust";
}

const clicking = (action) => (point) => panning(point, () => action(point));

function strokeMarks(ink) {
  if (!stroke.length) return null;
  const [cx, cy] = onScreen(stroke[0]);
  return [
    svg("polyline", { points: screenPoints([...stroke, pointer]), fill: "none", stroke: ink, "stroke-width": 2 }),
    svg("circle", { cx, cy, r: 5, fill: ink }),
  ];
}

function brushMarks() {
  if (!pointer || !(gesture?.edits ? gesture.shapes && outlineAt(gesture.from) : !gesture && outlineAt(pointer))) return null;
  const [cx, cy] = onScreen(pointer);
  return [svg("circle", { cx, cy, r: BRUSH_PX, fill: "none", stroke: "#fff5" }), svg("circle", { cx, cy, r: 3.5, fill: "#fff" })];
}

const TOOLS = {
  adjust: {
    key: "V", icon: "M6 3l13 9-6 1.5-3 6.5z", start: adjust, marks: brushMarks,
    hint: () => "Drag an outline to bend it, or a nucleus to move it",
  },
  draw: {
    key: "D", icon: "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4",
    start: (point) => stroking(point, closeOutline, Infinity), marks: () => strokeMarks(inkOf(app.selected)),
    hint: () => `Draw round ${app.selected} in one stroke, or click its corners and then Enter`,
  },
  split: {
    key: "X", icon: "M9 6a7 6 0 000 12M15 6a7 6 0 010 12M12 2v20",
    start: (point) => stroking(point, () => once("split", { stroke, kind: workedKind() }), 2), marks: () => strokeMarks("#fff"),
    hint: () => `Draw a line across the ${workedKind()}${workedKind() === "cell" ? ". The wall holds from this frame on" : ""}`,
  },
  merge: {
    key: "M", icon: "M12 8a5.5 5.5 0 100 8a5.5 5.5 0 100-8",
    start: clicking((point) => once("merge", { point, kind: workedKind() })),
    hint: () => (workedKind() === "cell" ? "Click the wall between two cells. They are one until this frame" : "Click between two nuclei"),
  },
  template: {
    key: "T", icon: "M2 12a10 7 0 1020 0a10 7 0 10-20 0M14 5v14M6 12a2 2 0 104 0a2 2 0 10-4 0",
    start: (point) => moveTemplate(point), marks: () => templateMarks(), hint: () => templateControls(),
  },
  anterior: {
    key: "A", icon: "M21 12H3M9 6l-6 6 6 6",
    start: clicking((point) => once("anterior", { embryo: app.embryo, point })),
    hint: () => "Click the embryo's anterior end",
  },
};

function listenToPointer(overlay) {
  overlay.addEventListener("pointerdown", (event) => {
    if (!app.shown || gesture) return;
    pointer = pointOf(event);
    gesture = event.button ? panning(pointer) : TOOLS[app.tool].start(pointer, event);
    Object.assign(gesture, { from: pointer, at: [event.clientX, event.clientY], moved: false });
    overlay.setPointerCapture(event.pointerId);
    renderStage();
  });
  overlay.addEventListener("pointermove", (event) => {
    pointer = pointOf(event);
    if (gesture && (gesture.moved ||= distance(gesture.at, [event.clientX, event.clientY]) > CLICK_PX)) gesture.move?.(pointer);
    overlay.style.cursor = ["adjust", "template"].includes(app.tool) ? "default" : "crosshair";
    renderStage();
  });
  for (const kind of ["pointerup", "pointercancel"]) {
    overlay.addEventListener(kind, (event) => {
      const ended = gesture;
      gesture = null;
      if (ended && kind === "pointerup") ended.end(pointOf(event), ended.moved);
      if (!ended) return;
      render();
      if (!app.waiting) goTo(wanted); // whatever came in the meantime
    });
  }
  overlay.addEventListener("wheel", (event) => {
    event.preventDefault();
    if (app.shown) zoomBy(2 ** (-event.deltaY / (event.deltaMode ? 12 : 400)), pointOf(event));
  }, { passive: false });
  overlay.addEventListener("contextmenu", (event) => event.preventDefault());
}
