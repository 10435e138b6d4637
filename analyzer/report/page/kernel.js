/* global data, byId, element, figures, figureCell, occupancyPlot, annotatedSource */
/* exported showKernel */

function findingItem(finding) {
  const kind = [finding.level, finding.estimated && "estimated", finding.known && "in the baseline too"];
  return element("li", {},
    element("span", { class: finding.level }, kind.filter(Boolean).join(", ")), " ",
    finding.text, " ",
    element("span", { class: "quiet" }, `[${finding.check}]`),
    element("ul", {},
      finding.notes.map((note) => element("li", {}, element("span", { class: "quiet" }, note.place), " ", note.text)),
      finding.fix && element("li", {}, `Fix: ${finding.fix}`)));
}

function showKernel(kernel) {
  const dialog = byId("kernel");
  const { path } = data.files[kernel.file];
  const perTarget = element("div");
  const labelOf = (target) => data.targets[target.column].label;
  const choose = (target) => perTarget.replaceChildren(element("div", {},
    element("h3", {}, `Occupancy on ${labelOf(target)}`),
    (target.measured || target.estimate) && occupancyPlot(target),
    element("h3", {}, `Source, annotated for ${labelOf(target)}`),
    annotatedSource(kernel, target)));
  const spillOf = (target) => target.measured?.spill_store_bytes ?? 0;
  const worst = kernel.targets.reduce((a, b) => (spillOf(b) > spillOf(a) ? b : a));

  dialog.replaceChildren(element("article", {},
    element("button", { type: "button", class: "close", click: () => dialog.close() }, "Close"),
    element("h2", { id: "kernel-name" }, kernel.name),
    element("p", { class: "signature" }, element("code", {}, kernel.signature)),
    element("p", { class: "quiet" }, kernel.line > 0 ? `${path}:${kernel.line}` : path,
      path !== kernel.source && `, compiled in ${kernel.source}`),
    element("table", {},
      element("tr", {},
        element("th", {}, "Target"),
        figures.map((figure) => element("th", { class: "figure" }, figure.title))),
      kernel.targets.map((target) => element("tr", {},
        element("th", { scope: "row" }, element("label", {},
          element("input", { type: "radio", name: "target", checked: target === worst, change: () => choose(target) }),
          labelOf(target))),
        figures.map((figure) => figureCell(figure, target))))),
    kernel.findings.length > 0 && [
      element("h3", {}, "Findings"),
      element("ul", { class: "findings" }, kernel.findings.map((at) => findingItem(data.findings[at]))),
    ],
    perTarget));
  choose(worst);
  dialog.showModal();
  dialog.scrollTop = 0;
}
