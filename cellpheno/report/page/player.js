
const COLOURS = { cell: "#f0e442", nucleus: "#56b4e9", spindle: "#00c88c", shell: "#cc79a7" };
const ZOOM = 3;
const FRAME_MS = 100;
const BAR_UM = 10;

// Returns the player's element, and a function that shows the first frame from a given one.
function moviePlayer(movie, embryo, onFrame) {
  const [width, height] = movie.size.map((side) => side * ZOOM);
  const canvas = el("canvas", { width, height });
  const pen = canvas.getContext("2d");
  const slider = el("input", { type: "range", max: movie.frames.length - 1, value: 0, "aria-label": "Frame", oninput: draw });
  const overlay = el("input", { type: "checkbox", checked: "", onchange: draw });
  const caption = el("div", { id: "caption", class: "note" });
  const button = el("button", { onclick: () => (timer ? pause() : play()) }, "Play");
  const images = movie.frames.map(({ jpeg }, index) =>
    el("img", { src: `data:image/jpeg;base64,${jpeg}`, onload: () => index === slider.valueAsNumber && draw() }));
  const scale = ZOOM / movie.unit;
  const calibrated = embryo.values[0] != null;
  let timer = null;

  function pause() {
    clearInterval(timer);
    timer = null;
    button.textContent = "Play";
  }

  function play() {
    button.textContent = "Pause";
    timer = setInterval(() => {
      if (!canvas.isConnected) return pause();
      slider.value = (slider.valueAsNumber + 1) % movie.frames.length;
      draw();
    }, FRAME_MS);
  }

  function outline(points, colour) {
    pen.beginPath();
    for (let i = 0; i < points.length; i += 2) pen.lineTo(points[i] * scale, points[i + 1] * scale);
    pen.closePath();
    Object.assign(pen, { strokeStyle: colour, lineWidth: 2 });
    pen.stroke();
  }

  function write(text, x, y, colour) {
    Object.assign(pen, { font: "600 20px system-ui", textAlign: "center", strokeStyle: "#0009", lineWidth: 3, fillStyle: colour });
    pen.strokeText(text, x, y + 7);
    pen.fillText(text, x, y + 7);
  }

  function draw() {
    const shown = movie.frames[slider.valueAsNumber];
    pen.drawImage(images[slider.valueAsNumber], 0, 0, width, height);
    if (overlay.checked && shown.stage) {
      outline(movie.shell, COLOURS.shell);
      for (const [kind, , , points] of shown.parts) outline(points, COLOURS[kind]);
      for (const [kind, name, [x, y]] of shown.parts) {
        if (kind === "cell") write(name, x * scale, y * scale - 70, COLOURS.cell);
        else if (/male/.test(name)) write(name, x * scale, y * scale, COLOURS.nucleus);
      }
      if (movie.anterior) write("A", movie.anterior[0] * scale, movie.anterior[1] * scale, COLOURS.shell);
    }
    if (calibrated) {
      const length = BAR_UM / movie.scale_um * ZOOM;
      write(`${BAR_UM} µm`, width - 14 - length / 2, height - 36, "#fff");
      pen.fillRect(width - 14 - length, height - 20, length, 5);
    }
    const remarks = [`frame ${shown.frame}`, embryo.interval_s && clock(shown.time_s), words(shown.stage), shown.status !== "ok" && words(shown.status)];
    caption.textContent = remarks.filter(Boolean).join(" · ");
    onFrame(shown.frame);
  }

  function seek(frame) {
    pause();
    slider.value = Math.max(movie.frames.findIndex((each) => each.frame >= frame), 0);
    draw();
  }

  const controls = el("div", { class: "bar" }, button, slider, el("label", {}, overlay, " Outlines"));
  return [el("div", {}, canvas, controls, caption), seek];
}

const PATH_COLOURS = ["#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5195", "#555"];

function nuclearPaths(movie) {
  const paths = new Map();
  for (const [kind, name, centre] of movie.frames.flatMap((frame) => frame.parts)) {
    if (kind === "nucleus") paths.set(name, [...(paths.get(name) ?? []), centre]);
  }
  const [width, height] = movie.size.map((side) => side * movie.unit);
  const line = { fill: "none", "vector-effect": "non-scaling-stroke", "stroke-width": 2 };
  const label = (text, [x, y], colour) => svg("text", { x: x + 14, y: y - 12, style: `font-size:${height / 22}px;fill:${colour}` }, text);
  return svg("svg", { id: "paths", viewBox: `0 0 ${width} ${height}`, height: 300 },
    svg("polygon", { ...line, points: movie.shell.join(" "), stroke: "#aab2bd" }),
    movie.anterior && label("A", movie.anterior, "#5b6675"),
    [...paths].map(([name, points], index) => {
      const colour = PATH_COLOURS[index % PATH_COLOURS.length];
      return [
        svg("polyline", { ...line, points: points.join(" "), stroke: colour }),
        svg("circle", { cx: points[0][0], cy: points[0][1], r: 8, fill: colour }),
        label(name, points[0], colour),
      ];
    }));
}
