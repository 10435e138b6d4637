/* global data, byId, element, fill, view, link, closeKernel, columns, figureCell, labelOf, worseFirst, isAbout */
/* global occupancyPlot, placeLink, annotatedSource, editListings, machineCode */
/* exported drawKernel */

function findingItem(finding, target) {
  const kind = [finding.level, finding.estimated && "estimated", finding.known && "in the baseline too"];
  const [worst] = finding.columns;
  const elsewhere = worst !== undefined && worst !== target.column && data.targets[worst].label;
  return element("li", {},
    placeLink(finding.at), " ",
    element("span", { class: finding.known ? "note" : finding.level }, `${kind.filter(Boolean).join(", ")}:`), " ",
    finding.text, " ", element("span", { class: "quiet" }, `[${finding.check}]`),
    // The notes have the figures of the worst target, which would be wrong here.
    element("ul", {}, elsewhere
      ? element("li", {}, `It holds on ${labelOf(target)} too, with the figures above. Its words and notes are for `,
        link({ on: elsewhere, line: "" }, {}, elsewhere), ", where it is worst.")
      : finding.notes.map((note) => element("li", {}, placeLink(note.at, finding.at), note.at && ": ", note.text)),
    finding.fix && element("li", {}, `A possible fix, which 'cuspill suggest' can confirm: ${finding.fix}`)));
}

function figuresTable(kernel, chosen) {
  return element("table", { class: "figures" },
    element("thead", {}, element("tr", {},
      element("th", {}, "Target"), columns.map(({ title }) => element("th", { class: "figure" }, title)))),
    element("tbody", {}, kernel.targets.map((target) => element("tr", { class: target === chosen && "chosen" },
      element("th", { scope: "row" },
        link({ on: labelOf(target), line: "" }, { "aria-current": target === chosen && "true" }, labelOf(target)),
        target.status && [" ", element("span", { class: `tag ${target.status}` }, target.status)]),
      columns.map((column) => figureCell(column, target))))));
}

function spillLists({ accesses, values, loops }, near) {
  const item = (count, ...words) => element("li", {}, element("span", { class: "amount" }, count), element("span", {}, words));
  return [
    element("h3", {}, "What is spilled, in bytes stored"),
    element("ul", { class: "amounts" }, values.map(({ bytes, text, at, traffic }) =>
      item(`${bytes}`, text, at && [" (", placeLink(at, near), ")"], traffic && `, ${traffic}`))),
    element("h3", {}, `Where its ${accesses} spill stores and loads run`),
    element("ul", { class: "amounts" },
      loops.map((loop) => item(`${loop.accesses}`, "in the loop", loop.at && [" at ", placeLink(loop.at, near)], `, at depth ${loop.depth}`)),
      item(`${accesses - loops.reduce((sum, loop) => sum + loop.accesses, 0)}`, "outside any loop")),
  ];
}

function drawKernel(kernel) {
  const named = (label) => kernel.targets.find((each) => labelOf(each) === label);
  const target = named(view.on) ?? named(view.target) ?? kernel.targets.toSorted(worseFirst)[0];
  const label = labelOf(target);
  const details = data.details[target.details];
  const all = kernel.findings.map((at) => data.findings[at]);
  const findings = all.filter((finding) => isAbout(finding, target));
  const others = kernel.targets.filter((other) => all.some((each) => !findings.includes(each) && isAbout(each, other)));
  const source = annotatedSource(kernel, details, findings).filter(Boolean);
  const page = byId("kernel");
  fill(page,
    element("button", { type: "button", id: "close", click: closeKernel }, "← All kernels"),
    element("h2", { id: "kernel-name", class: "name", tabindex: -1 }, kernel.name),
    element("p", {}, placeLink(kernel.at), !kernel.place.startsWith(`${kernel.source}:`) && ` compiled in ${kernel.source}`),
    element("details", {}, element("summary", { class: "quiet" }, "Signature"), element("pre", {}, kernel.signature)),
    figuresTable(kernel, target),
    element("ul", { id: "reasons" }, details.reasons.map((text) => element("li", {}, text))),
    element("h3", {}, `Findings on ${label}`),
    element("ul", { id: "findings" }, findings.map((finding) => findingItem(finding, target))),
    element("p", { class: "quiet" }, findings.length === 0 && "There are none. ",
      others.length > 0 && ["It has others on", others.map((other) => [" ", link({ on: labelOf(other), line: "" }, {}, labelOf(other))]), "."]),
    details.edits.length > 0 && [
      element("h3", {}, `What was edited since ${data.baseline}`),
      !details.editsAreOwn && element("p", { class: "quiet" },
        "None of its own lines has changed. These are the first edits in the files that its compile reads."),
      editListings(details.edits),
    ],
    details.spills && spillLists(details.spills, kernel.at),
    element("h3", {}, `Occupancy on ${label}`),
    (target.now || target.estimate) && occupancyPlot(target, Math.min(page.clientWidth, 720)),
    kernel.at && data.files[kernel.at[0]].missing && element("p", { class: "quiet" },
      `The text of ${data.files[kernel.at[0]].path} was not at hand when this page was made.`),
    source.length > 0 && [
      element("h3", {}, `Source, for ${label}`),
      details.pressure?.length > 0 && element("p", { class: "quiet" },
        `The bars are the measured live registers on each line, and in red the spill slots. It needs ${details.demand} registers.`),
      element("div", { id: "source" }, source),
    ],
    machineCode(details));
}
