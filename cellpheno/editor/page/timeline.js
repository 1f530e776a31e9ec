
// The movie at a glance: where the fit is in doubt, what is corrected, and a lane a cell.

const EVENTS = {
  pronuclei_appear: ["a", "#b8c4d4"], pseudocleavage: ["p", "#cc9fd6"], meeting: ["m", "#8fd3ff"], nebd: ["n", "#56b4e9"],
  furrow: ["f", "#f0e442"], division: ["d", "#ff9f43"], furrow_regression: ["r", "#ff7e7e"],
};
const MARGIN = 52, STRIP = 26, LANE = 20;
let held = null; // the event that is being dragged

const eventsShown = () => app.state.embryos[app.embryo].events;
const keyOf = ({ event, cell, repeat }) => ({ event, cell, repeat });
const titleOf = ({ event, cell, repeat }) => `${cell} ${words(event)}${repeat ? ` (${repeat + 1})` : ""}`;
const setEvent = (event, frame) => act("event", { embryo: app.embryo, ...keyOf(event), frame });
const frameWidth = () => (byId("timeline").clientWidth - MARGIN) / app.state.frames;
const placeOf = (frame) => MARGIN + (frame + 0.5) * frameWidth();

function frameAt(event) {
  const x = event.clientX - byId("timeline").getBoundingClientRect().left;
  return Math.min(Math.max(Math.floor((x - MARGIN) / frameWidth()), 0), app.state.frames - 1);
}

// Bars of the given heights, as one path, so that a long movie costs no more elements.
function bars(heights, ink) {
  const width = frameWidth(), wide = width > 4 ? width - 1 : Math.max(width, 1);
  const steps = heights.map(([frame, height]) => `M${MARGIN + frame * width} ${STRIP}v${-height}h${wide}v${height}z`);
  return svg("path", { d: steps.join(""), fill: ink });
}

function marker(event, y) {
  const [letter, ink] = EVENTS[event.event], x = placeOf(held?.title === titleOf(event) ? held.frame : event.frame);
  const ring = event.status.includes("low_confidence") ? "#ff9466" : event.marked ? "#3fd0a0" : "none";
  return svg("g", { class: "event", "aria-label": titleOf(event), onpointerdown: () => { held = { event, title: titleOf(event), frame: event.frame }; } },
    svg("title", {}, `${titleOf(event)}: frame ${event.frame}. Drag to move it.`),
    svg("circle", { cx: x, cy: y, r: 10, fill: "none", stroke: ring, "stroke-width": 2 }),
    svg("circle", { cx: x, cy: y, r: 7.5, fill: ink }),
    svg("text", { x, y: y + 3.3 }, letter));
}

function renderTimeline() {
  const { doubt, drawn, times_s: times } = app.state, events = eventsShown(), timeline = byId("timeline");
  const cells = [...new Set(events.map((event) => event.cell))], height = STRIP + 4 + LANE * cells.length;
  const doubts = doubt.map((value, frame) => [frame, 2 + Math.min(value / 1.5, 1) * (STRIP - 4)]);
  const x = placeOf(app.frame), egg = app.shown.eggs[app.embryo];
  timeline.setAttribute("height", height);
  timeline.replaceChildren(
    svg("text", { y: STRIP - 4 }, "doubt"),
    bars(doubts.filter(([frame]) => doubt[frame] < 1), "#566273"),
    bars(doubts.filter(([frame]) => doubt[frame] >= 1), "#ff9466"),
    bars(drawn.map((frame) => [frame, STRIP - 2]), "#3fd0a0"),
    svg("line", { x1: x, x2: x, y1: 0, y2: height, stroke: "#fff", "stroke-width": 1.5 }),
    ...cells.map((cell, lane) => {
      const y = STRIP + 4 + LANE * (lane + 0.5);
      return svg("g", {},
        svg("text", { y: y + 4 }, cell),
        svg("line", { x1: MARGIN, x2: timeline.clientWidth, y1: y, y2: y, stroke: "#38424f" }),
        events.filter((event) => event.cell === cell && event.frame != null).map((event) => marker(event, y)));
    }));
  const faults = (egg?.status ?? "ok").split(";").filter((status) => !["ok", "corrected"].includes(status));
  byId("caption").replaceChildren(...[
    el("b", {}, `frame ${app.frame}`), el("span", { class: "note" }, `0 to ${app.state.frames - 1}`),
    times && el("span", {}, clock(times[app.frame])), egg?.stage && el("span", {}, words(egg.stage)),
    faults.length > 0 && el("span", { class: "bad" }, words(faults.join(";"))),
    app.shown.drawn && el("span", { class: "corrected" }, "corrected"),
  ].filter(Boolean));
}

function listenToTimeline(timeline) {
  let start = null;
  timeline.addEventListener("pointerdown", (event) => {
    if (!app.shown) return;
    start = event.clientX;
    timeline.setPointerCapture(event.pointerId);
    goTo(held?.frame ?? frameAt(event));
  });
  timeline.addEventListener("pointermove", (event) => {
    if (start == null || (held && !(held.moved ||= Math.abs(event.clientX - start) > CLICK_PX))) return;
    if (held) held.frame = frameAt(event);
    goTo(frameAt(event));
  });
  timeline.addEventListener("lostpointercapture", () => {
    if (held && held.frame !== held.event.frame) {
      setEvent(held.event, held.frame);
      held.event.frame = held.frame;
    }
    start = held = null;
  });
}
