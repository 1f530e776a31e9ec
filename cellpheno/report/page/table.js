
const report = block("contents");
report.embryos.forEach((embryo, index) => { embryo.index = index; });

const PAGE_ROWS = 100;

// A table that sorts and filters, and draws one page, so that its length does not slow it.
// A column is {title, value(row), show(row)?, numeric?}. `state` outlives the table.
function pagedTable(rows, columns, state) {
  const body = el("tbody");
  const place = el("span", { class: "note" });
  const turn = (by) => () => { state.page += by; draw(); };
  const back = el("button", { onclick: turn(-1) }, "Previous");
  const next = el("button", { onclick: turn(1) }, "Next");
  const heads = columns.map((column, index) =>
    el("th", { class: column.numeric ? "number" : null }, el("button", {
      onclick() {
        Object.assign(state, { sign: state.by === index ? -state.sign : 1, by: index, page: 0 });
        draw();
      },
    }, column.title)));
  const texts = rows.map((row) => columns.filter((c) => !c.numeric).map((c) => c.value(row)).join(" ").toLowerCase());
  const collator = new Intl.Collator(undefined, { numeric: true });

  function compare(first, second) {
    const { value, numeric } = columns[state.by];
    const [a, b] = [value(first), value(second)];
    if (a == null || b == null) return (a == null) - (b == null);
    return state.sign * (numeric ? a - b : collator.compare(a, b));
  }

  function draw() {
    const shown = rows.filter((_, index) => texts[index].includes(state.filter.toLowerCase()));
    if (state.by != null) shown.sort(compare);
    const first = state.page * PAGE_ROWS;
    body.replaceChildren(...shown.slice(first, first + PAGE_ROWS).map((row) =>
      el("tr", {}, columns.map(({ value, show, numeric }) =>
        el("td", { class: numeric ? "number" : null }, show ? show(row) : numeric ? number(value(row)) : value(row))))));
    heads.forEach((head, index) => head.setAttribute(
      "aria-sort", index !== state.by ? "none" : state.sign > 0 ? "ascending" : "descending"));
    place.textContent = `${Math.min(first + 1, shown.length)}–${Math.min(first + PAGE_ROWS, shown.length)} of ${shown.length}`;
    back.disabled = first === 0;
    next.disabled = first + PAGE_ROWS >= shown.length;
  }

  const search = el("input", {
    type: "search", placeholder: "Filter", "aria-label": "Filter", value: state.filter,
    oninput() { Object.assign(state, { filter: search.value, page: 0 }); draw(); },
  });
  draw();
  return [
    el("div", { class: "bar" }, search, back, next, place),
    el("div", { class: "wide" }, el("table", { class: "rows" }, el("thead", {}, el("tr", {}, heads)), body)),
  ];
}

const tableStates = new Map();
function stateOf(name) {
  if (!tableStates.has(name)) tableStates.set(name, { filter: "", page: 0, by: null, sign: 1 });
  return tableStates.get(name);
}
