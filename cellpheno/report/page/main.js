
function show() {
  const home = report.genes.length ? "genes" : report.embryos.length === 1 ? "embryo/0" : "embryos";
  const [name, index] = (location.hash.slice(1) || home).split("/");
  const view =
    name === "embryo" && report.embryos[index] ? embryoView(report.embryos[index])
    : name === "gene" && report.genes[index] ? geneView(report.genes[index])
    : name === "genes" ? genesView()
    : embryoTable(report.embryos, "embryos");
  const tab = (target, text) => el("a", { href: `#${target}`, "aria-current": name === target }, text);
  document.getElementById("nav").replaceChildren(...[report.genes.length > 0 && tab("genes", "Genes"), tab("embryos", "Embryos")].filter(Boolean));
  document.getElementById("view").replaceChildren(...view);
  scrollTo(0, 0);
}

document.getElementById("summary").textContent = ["abnormal", "undetermined", "normal"]
  .map((verdict) => `${report.embryos.filter((embryo) => embryo.verdict === verdict).length} ${verdict}`)
  .concat(`version ${report.version}`).join(" · ");
addEventListener("hashchange", show);
show();
