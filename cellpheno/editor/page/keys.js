
// The keyboard, and the start.

function nudge(id, steps) {
  byId(id).stepUp(steps);
  showContrast();
}

function enter() {
  if (app.tool === "template") layTemplate(true);
  else if (app.tool === "draw") closeOutline();
  else if (app.shown.shapes.length) (app.shown.drawn ? queue : accept()).then(nextDoubt);
}

function escape() {
  if (app.tool === "adjust") app.selected = null;
  setTool("adjust");
}

const step = (by) => (event) => goTo(wanted + by * (event.shiftKey ? 10 : 1));
const undo = () => (stroke.length ? setTool(app.tool) : act("undo", {}, true));
const redo = () => act("redo", {}, true);

// What is shown in the help, the keys, and what they do.
const KEYS = [
  ["← →", "The frame before, or after; ten with Shift", { ArrowLeft: step(-1), ArrowRight: step(1) }],
  ["Home End", "The first frame, or the last", { Home: () => goTo(0), End: () => goTo(Infinity) }],
  ["N", "The next of the least certain frames", { n: nextDoubt }],
  ["Enter", "This frame is right: keep it, and go to the next of those", { Enter: enter }],
  ["1 … 9", "Cell C1 to C9. If the frame lacks it, draw it", {}],
  ["Shift 1 … 9", "Nucleus K1 to K9", {}],
  ["S  I", "Draw a spindle, or an area for training to ignore", { s: () => select(freeName("S")), i: () => select(freeName("X")) }],
  ["V D X M T A", "Adjust, draw anew, split, merge, template, anterior",
    Object.fromEntries(Object.entries(TOOLS).map(([name, { key }]) => [key.toLowerCase(), () => setTool(name)]))],
  ["Shift drag", "Move a whole cell", {}],
  ["Alt drag", "Bend one side of a wall only", {}],
  ["F", "Fit the chosen outline, or all, to what the network sees", { f: () => (app.tool === "template" ? layTemplate(true) : snap()) }],
  ["C", "Carry it, or all, to the next frame; with Shift, to the one before", { c: (event) => carry(event.shiftKey ? -1 : 1) }],
  ["Delete", "Delete it", { Delete: remove, Backspace: remove }],
  ["Esc", "Put down the tool; choose no outline", { Escape: escape }],
  ["Ctrl Z", "Undo; with Shift, redo", {}],
  ["+ − 0", "Zoom in, out, or to the embryo. So does the wheel", { "+": () => zoomBy(1.3), "=": () => zoomBy(1.3), "-": () => zoomBy(1 / 1.3), 0: () => zoomToEggs() }],
  ["[ ]", "Less contrast, or more", { "[": () => nudge("contrast", -2), "]": () => nudge("contrast", 2) }],
  ["H", "Hide the outlines while it is down", { h: () => byId("overlay").classList.add("hidden") }],
  ["?", "This list", { "?": () => byId("help").showModal() }],
];
const BY_KEY = Object.assign({}, ...KEYS.map(([, , actions]) => actions));

function actionOf(event) {
  const key = event.key.length > 1 ? event.key : event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey) return { z: event.shiftKey ? redo : undo, y: redo }[key];
  const [, digit] = event.code.match(/^Digit([1-9])$/) ?? []; // by its place, since Shift changes its sign
  return BY_KEY[key] ?? (digit && !event.altKey && (() => select((event.shiftKey ? "K" : "C") + digit)));
}

async function start() {
  for (const [id, onclick] of Object.entries({ undo, redo, finish, keys: BY_KEY["?"], whole: () => zoomTo(app.state.box, 0.98) })) {
    byId(id).addEventListener("click", onclick);
  }
  byId("help").append(el("h2", {}, "Keys"), el("table", {}, KEYS.map(([keys, meaning]) => el("tr", {}, el("td", {}, el("kbd", {}, keys)), el("td", {}, meaning)))));
  byId("help").addEventListener("click", () => byId("help").close());
  byId("look").addEventListener("input", showContrast);
  listenToPointer(byId("overlay"));
  listenToTimeline(byId("timeline"));
  addEventListener("keydown", (event) => {
    const pressesButton = event.key === "Enter" && event.target.matches("button:focus-visible, summary");
    const action = app.shown && !gesture && !pressesButton && !document.querySelector("dialog[open]") && actionOf(event);
    if (!action) return;
    event.preventDefault();
    action(event);
  });
  // After a click the keys are the page's again, and not that button's or slider's.
  addEventListener("pointerup", () => setTimeout(() => {
    document.activeElement.blur();
    app.pressing = false;
    if (app.shown) render();
  }));
  addEventListener("pointerdown", (event) => { app.pressing = Boolean(event.target.closest("button, summary")); });
  for (const kind of ["keyup", "blur"]) addEventListener(kind, () => byId("overlay").classList.remove("hidden"));
  addEventListener("resize", () => app.shown && render());
  addEventListener("beforeunload", (event) => app.waiting && event.preventDefault());
  addEventListener("pagehide", () => sessionStorage.setItem(location.pathname, app.frame));
  showContrast();
  app.state = await json("state");
  await refresh(Number(sessionStorage.getItem(location.pathname) ?? app.state.queue[0]?.[0] ?? 0));
  zoomToEggs();
}

start().catch((error) => complain(error.message));
