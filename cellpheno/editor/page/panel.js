
// The header, the tools' buttons and the side panel.

const QUEUED = 4;
const visited = new Set();

const button = (text, key, onclick, attributes = {}) =>
  el("button", { onclick, ...attributes }, text, key && [" ", el("kbd", {}, key)]);
const unless = (allowed) => (allowed ? {} : { disabled: "" });

function renderHeader() {
  const { name, output, undo, redo, stale } = app.state;
  const saved = undo || redo ? `Saved in ${output}` : `Each edit is saved in ${output}`;
  document.title = `${name} · cellpheno`;
  byId("name").textContent = name;
  byId("saved").textContent = app.waiting ? "Saving…" : app.fault || saved + (stale ? " · refitting…" : "");
  byId("saved").className = app.fault && !app.waiting ? "bad" : "";
  byId("undo").disabled = !undo;
  byId("redo").disabled = !redo;
}

function renderHint() {
  byId("tools").replaceChildren(...Object.entries(TOOLS).map(([name, { key, icon }]) =>
    el("button", { "aria-pressed": name === app.tool, "aria-label": name, onclick: () => setTool(name) },
      svg("svg", { viewBox: "0 0 24 24" }, svg("path", { d: icon })),
      el("span", {}, name[0].toUpperCase() + name.slice(1), " ", el("kbd", {}, key)))));
  byId("hint").replaceChildren(...[TOOLS[app.tool].hint()].flat(2));
}

// The least certain frame that has not been looked at; when all have been, round again.
function nextDoubt() {
  const frames = app.state.queue.map(([frame]) => frame).filter((frame) => frame !== app.frame);
  if (frames.every((frame) => visited.has(frame))) visited.clear();
  const next = frames.find((frame) => !visited.has(frame)) ?? app.frame;
  visited.add(app.frame).add(next);
  return goTo(next);
}

const accept = () => saveShapes(app.shown.shapes);
const revert = () => app.shown.drawn && act("revert", { frame: app.frame });
const snap = () => act("snap", { frame: app.frame, name: selectedShape()?.name ?? null });
const remove = () => selectedShape() && saveShapes(app.shown.shapes.filter((shape) => shape.name !== app.selected));

function carry(by) {
  const to = app.frame + by;
  if (to >= 0 && to < app.state.frames) act("carry", { frame: app.frame, to, name: selectedShape()?.name ?? null }, true);
}

function slot(name) {
  const shape = app.shown.shapes.find((each) => each.name === name), number = name.slice(1);
  const key = { C: number < 10 && number, K: number < 10 && `⇧${number}`, S: !shape && "S", X: !shape && "I" }[name[0]];
  const title = el("b", {}, name, el("kbd", {}, key));
  title.style.color = inkOf(name);
  return el("button", { class: shape ? "" : "empty", "aria-pressed": name === app.selected, "aria-label": name, onclick: () => select(name === app.selected ? null : name) },
    title, shape ? shape.title || "drawn" : { S: "+ spindle", X: "+ ignore" }[name[0]] ?? "+ draw");
}

function slots(...letters) {
  const names = letters.flatMap((letter) => {
    const usual = letters.length > 1 ? [] : [1, 2, 3, 4].map((number) => letter + number);
    const taken = app.shown.shapes.map((shape) => shape.name).filter((name) => name[0] === letter);
    const more = taken.length > 4 || !usual.length ? [freeName(letter)] : [];
    return [...new Set([...usual, ...taken, ...more])].sort((a, b) => a.slice(1) - b.slice(1));
  });
  return el("div", { class: "slots" }, names.map(slot));
}

function eventRow(event) {
  const look = event.status.includes("low_confidence") ? "bad" : event.marked ? "corrected" : "", title = titleOf(event);
  const set = (text, label, frame, allowed) =>
    el("button", { title: label, "aria-label": `${title}: ${label}`, onclick: () => setEvent(event, frame), ...unless(allowed) }, text);
  return el("tr", {},
    el("td", { class: event.frame == null && !event.marked ? "note" : look, title: words(event.status) }, title),
    el("td", {},
      event.frame != null && el("button", { class: `link ${look}`, title: "Go there", onclick: () => goTo(event.frame) }, event.frame),
      set("here", "is in this frame", app.frame, !event.marked || event.frame !== app.frame),
      set("✕", "is not in the movie", null, event.frame != null),
      set("↺", "as the fit had it", "fit", event.marked)));
}

function embryoChoice() {
  const choose = (index) => () => { app.embryo = index; zoomToEggs([app.shown.eggs[index]]); render(); };
  return app.state.embryos.length > 1 && el("div", { class: "row" }, app.state.embryos.map((_, index) =>
    button(`Embryo ${index + 1}`, null, choose(index), { "aria-pressed": index === app.embryo })));
}

function renderPanel() {
  const { queue, strays, stale } = app.state, { events, numbers, anterior } = app.state.embryos[app.embryo];
  const chosen = selectedShape(), what = chosen?.name ?? "all", any = unless(app.shown.shapes.length);
  const isExtra = (event) => event.event === "furrow_regression" && event.frame == null && !event.marked;
  const extra = el("details", { id: "more", open: byId("more")?.open ? "" : null },
    el("summary", { class: "note" }, "A furrow that retreats"), el("table", {}, events.filter(isExtra).map(eventRow)));
  byId("panel").replaceChildren(el("div", {},
    el("h2", {}, "Outlines"), slots("C"), slots("K"), slots("S", "X"),
    el("div", { class: "row" },
      button(`Fit ${what}`, "F", snap, any), button(`Carry ${what}`, "C", () => carry(1), any), button("Delete", null, remove, unless(chosen))),
    el("div", { class: "row" },
      button("Frame is right", "Enter", accept, unless(!app.shown.drawn && app.shown.shapes.length)), button("Revert frame", null, revert, unless(app.shown.drawn))),
    strays.length > 0 && el("p", { class: "bad" }, `No fitted embryo can take ${strays.join(", ")}.`),
    el("h2", {}, "Least certain ", el("kbd", {}, "N")),
    el("table", { id: "queue" }, queue.slice(0, QUEUED).map(([frame, reason]) =>
      el("tr", {}, el("td", { class: "note" }, words(reason)), el("td", {}, el("button", { class: "link", onclick: () => goTo(frame) }, `frame ${frame}`))))),
    el("h2", {}, "Events"), embryoChoice(), el("table", { id: "events" }, events.filter((event) => !isExtra(event)).map(eventRow)), extra,
    anterior && el("div", { class: "row" }, button("Take back the anterior", null, () => act("anterior", { embryo: app.embryo, frame: app.frame, point: null }))),
    Object.keys(numbers).length > 0 && [
      el("h2", {}, "Numbers"),
      el("table", { id: "numbers", class: stale ? "stale" : "" }, Object.entries(numbers).map(([name, value]) => el("tr", {}, el("td", {}, name), el("td", {}, words(value))))),
    ]));
}
