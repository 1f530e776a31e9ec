
const HEAT_GENES = 100;
const FULL_COLOUR_Z = 6;

const field = (title, key, numeric = false) => ({ title, numeric, value: (row) => (numeric ? row[key] : words(row[key])) });
const geneLink = (gene) => el("a", { href: `#gene/${report.genes.indexOf(gene)}` }, gene.gene);

function traitField(title, name) {
  const index = report.traits.findIndex(([each]) => each === name);
  return { title, numeric: true, value: (embryo) => embryo.values[index] };
}

function embryoTable(embryos, name) {
  const label = (embryo) => embryo.movie + (embryo.embryo > 1 ? ` #${embryo.embryo}` : "");
  const screened = report.genes.length > 0;
  return pagedTable(embryos, [
    { title: "Movie", value: label, show: (embryo) => el("a", { href: `#embryo/${embryo.index}` }, label(embryo)) },
    screened && { title: "Gene", value: (embryo) => embryo.gene },
    { ...field("Verdict", "verdict"), show: (embryo) => el("span", { class: embryo.verdict }, embryo.verdict) },
    field("Phenotypes", "phenotypes"), field("Scenario", "scenario"), field("Status", "status"),
    screened && field("Furthest |z|", "furthest_z", true),
    traitField("Length, µm", "length_um"), traitField("AB share", "ab_area_share"),
    traitField("AB cycle, s", "ab_cycle_s"), traitField("Asynchrony, s", "ab_p1_asynchrony_s"),
  ].filter(Boolean), stateOf(name));
}

function geneTable() {
  const percent = (share) => Math.round(100 * share);
  return pagedTable(report.genes, [
    { title: "Gene", value: (gene) => gene.gene, show: (gene) => [geneLink(gene), gene.control === "yes" && " (control)"] },
    { ...field("Hit", "hit"), show: (gene) => el("span", { class: gene.hit }, gene.hit) },
    { ...field("q", "q_value", true), show: (gene) => gene.q_value?.toPrecision(2) },
    field("n", "n", true),
    {
      ...field("Penetrance (95% interval)", "penetrance", true),
      show: (g) => g.penetrance != null && `${percent(g.penetrance)}% (${percent(g.penetrance_low)}–${percent(g.penetrance_high)})`,
    },
    field("Phenotypes", "phenotypes"),
    { title: "Top trait", value: (gene) => gene.top_trait }, field("Effect", "top_effect", true),
    { title: "Most like", value: (gene) => gene.similar_genes.replaceAll(";", ", ") }, field("Status", "status"),
  ], stateOf("genes"));
}

function heatMap(genes) {
  function cell(gene, index) {
    const [effect, q] = [gene.effects[index], gene.q_values[index]];
    if (effect == null) return el("td", { style: "color:#aab2bd", title: "not measured" }, "×");
    const colour = `rgb(${effect > 0 ? "213 94 0" : "0 114 178"} / ${Math.min(Math.abs(effect) / FULL_COLOUR_Z, 1)})`;
    const title = `${gene.gene}, ${report.traits[index][0]}: ${effect.toFixed(1)} SD, q ${q.toPrecision(2)}`;
    return el("td", { style: `background:${colour}`, title }, q <= 0.05 && "•");
  }
  return [
    el("p", { class: "note" }, `The median effect, in standard deviations of the controls: orange is higher and blue lower, fully at ${FULL_COLOUR_Z}. `,
      "A dot marks q ≤ 0.05, and × a trait that was not measured."),
    el("div", { class: "wide" }, el("table", { class: "heat" },
      el("thead", {}, el("tr", {}, el("td"), report.traits.map(([name, title]) => el("th", { title }, name)))),
      el("tbody", {}, genes.map((gene) => el("tr", {}, el("th", {}, geneLink(gene)), report.traits.map((_, index) => cell(gene, index))))))),
  ];
}

function genesView() {
  const tested = report.genes.filter((gene) => gene.p_value != null);
  const title = tested.length > HEAT_GENES ? `Traits of the ${HEAT_GENES} most suspect genes` : "Traits by gene";
  return [...geneTable(), ...(tested.length ? [el("h3", {}, title), ...heatMap(tested.slice(0, HEAT_GENES))] : [])];
}

function geneView(gene) {
  const own = report.embryos.filter((embryo) => embryo.gene === gene.gene && embryo.control === gene.control);
  return [el("h2", {}, gene.gene), ...embryoTable(own, gene), ...(gene.p_value == null ? [] : heatMap([gene]))];
}
