
const DAUGHTERS = { P0: ["AB", "P1"], AB: ["ABa", "ABp"], P1: ["EMS", "P2"] };
const EVENT_COLOURS = {
  pronuclei_appear: "#56b4e9", pseudocleavage: "#999", meeting: "#0072b2", nebd: "#009e73",
  furrow: "#e69f00", division: "#1c2430", furrow_regression: "#d55e00",
};

// The lineage as a tree along the movie's frames, with each event on its cell's branch.
function timeline(embryo, seek) {
  const [left, right, rowHeight] = [10, 560, 30];
  const x = (frame) => left + (right - left) * frame / Math.max(embryo.frames - 1, 1);
  const eventsOf = (cell) => embryo.events.filter((event) => event[1] === cell);
  const division = (cell) => eventsOf(cell).find(([kind]) => kind === "division")?.[2];
  const named = embryo.anterior_cue && !embryo.events.some((event) => event[1].startsWith("C"));
  const daughters = (cell) => (named && DAUGHTERS[cell]) || (cell === "P0" ? ["C1", "C2"] : [`${cell}.1`, `${cell}.2`]);
  const shapes = [];
  let rows = 0;

  function branch(cell, born) {
    const divides = division(cell);
    const ys = divides == null ? [rowHeight * ++rows] : daughters(cell).map((name) => branch(name, divides));
    const y = (ys[0] + ys.at(-1)) / 2;
    const end = x(divides ?? embryo.frames - 1);
    shapes.unshift(svg("path", { d: `M${x(born)} ${y}H${end}M${end} ${ys[0]}V${ys.at(-1)}`, stroke: "#aab2bd", "stroke-width": 2 }));
    shapes.push(svg("text", { x: x(born) + 8, y: y - 8, "font-weight": 600 }, cell));
    for (const [kind, , frame, time, status] of eventsOf(cell)) {
      const title = `${cell} ${words(kind)}: frame ${frame}${time == null ? "" : `, ${clock(time)}`}${status === "ok" ? "" : ` (${words(status)})`}`;
      const go = (event) => { event.stopPropagation(); seek(frame); };
      shapes.push(svg("g", { class: "event", tabindex: 0, role: "button", "aria-label": title, onclick: go, onkeydown: (e) => e.key === "Enter" && go(e) },
        svg("title", {}, title), svg("circle", { cx: x(frame), cy: y, r: 6, fill: EVENT_COLOURS[kind], opacity: status === "ok" ? 1 : 0.4 })));
    }
    return y;
  }

  const cells = [...new Set(embryo.events.map((event) => event[1]))];
  const born = cells.filter((cell) => division(cell) != null).flatMap(daughters);
  cells.filter((cell) => !born.includes(cell)).forEach((cell) => branch(cell, 0));
  const bottom = rowHeight * (rows + 0.5);
  const cursor = svg("path", { d: `M0 8V${bottom}`, stroke: "#b3400b", visibility: "hidden" });
  const picture = svg("svg", {
    id: "timeline", viewBox: `0 0 ${right + left} ${bottom + 16}`,
    onclick(event) {
      const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(picture.getScreenCTM().inverse());
      seek(Math.round(Math.min(Math.max((at.x - left) / (right - left), 0), 1) * (embryo.frames - 1)));
    },
  }, cursor, shapes, svg("text", { x: left, y: bottom + 12 }, "frame 0"),
  svg("text", { x: right, y: bottom + 12, "text-anchor": "end" }, String(embryo.frames - 1)));
  const legend = el("div", { class: "note" }, Object.entries(EVENT_COLOURS)
    .filter(([kind]) => embryo.events.some((event) => event[0] === kind))
    .map(([kind, colour]) => [el("span", { style: `color:${colour}` }, " ● "), words(kind)]));
  return [[picture, legend], (frame) => fill(cursor, { transform: `translate(${x(frame)})`, visibility: "visible" }, [])];
}

// The embryo's value among the controls of its batch.
function strip(value, controls) {
  const [low, high] = [Math.min(value, ...controls), Math.max(value, ...controls)];
  const x = (v) => (high > low ? 6 + 128 * (v - low) / (high - low) : 70);
  return svg("svg", { width: 140, height: 14 },
    svg("path", { d: controls.map((v) => `M${x(v)} 1V13`).join(""), stroke: "#8a94a3" }),
    svg("circle", { cx: x(value), cy: 7, r: 4, fill: "#d55e00" }));
}

function traitTable(embryo) {
  const controls = report.embryos.filter((each) => each.control === "yes" && each.batch === embryo.batch && each !== embryo);
  const order = [...report.traits.keys()].filter((index) => embryo.values[index] != null);
  const compared = embryo.z && controls.length > 0;
  if (compared) order.sort((a, b) => Math.abs(embryo.z[b]) - Math.abs(embryo.z[a]));
  return el("table", { id: "traits" },
    el("tr", {}, el("th", {}, "Trait"), el("th", { class: "number" }, "Value"),
      compared && [el("th", {}, "Among controls"), el("th", { class: "number" }, "z")]),
    order.map((index) => el("tr", { title: report.traits[index][1] },
      el("td", {}, report.traits[index][0]), el("td", { class: "number" }, number(embryo.values[index])),
      compared && [
        el("td", {}, strip(embryo.values[index], controls.map((each) => each.values[index]).filter((v) => v != null))),
        el("td", { class: "number" }, embryo.z[index]?.toFixed(1)),
      ])));
}

function embryoView(embryo) {
  const movie = block(`player-${embryo.index}`);
  let seek = () => {};
  const [tree, moveCursor] = timeline(embryo, (frame) => seek(frame));
  let player = embryo.embryo && el("p", { class: "note" }, "This page has no room for the movie, or its file was not found. Run ",
    el("code", {}, "cellpheno report NAME.h5 -o embryo.html"), " on the file of this movie.");
  if (movie) [player, seek] = moviePlayer(movie, embryo, moveCursor);
  const facts = {
    Gene: embryo.gene, Batch: embryo.batch, Status: words(embryo.status), Scenario: words(embryo.scenario),
    "Anterior from": words(embryo.anterior_cue), Confidence: number(embryo.confidence),
  };
  const step = (by, text) => report.embryos[embryo.index + by] && el("a", { href: `#embryo/${embryo.index + by}` }, text);
  return [
    el("h2", {}, embryo.movie, embryo.embryo > 1 && ` #${embryo.embryo}`, ": ", el("span", { class: embryo.verdict }, embryo.verdict)),
    embryo.phenotypes && el("div", {}, el("b", {}, words(embryo.phenotypes)), ` (${embryo.phenotype_ids.replaceAll(";", ", ")})`),
    el("div", {}, embryo.evidence),
    el("div", { class: "bar note" }, Object.entries(facts).filter(([, value]) => value).map(([key, value]) => el("span", {}, `${key}: ${value}`)),
      step(-1, "← Previous"), step(1, "Next →")),
    el("div", { class: "columns" },
      el("div", {}, player, embryo.events.length > 0 && [el("h3", {}, "Lineage and events"), tree],
        movie && [el("h3", {}, "Paths of the nuclei, from the dot"), nuclearPaths(movie)]),
      el("div", {}, embryo.values.some((value) => value != null) && traitTable(embryo))),
  ].flat().filter(Boolean);
}
