/* global data, byId, element, view, closeKernel, followAddress, kernels, setUpTable, drawTable, drawOverview, drawKernel */

function folded(title, attributes, ...contents) {
  return element("details", attributes, element("summary", {}, title), contents);
}

function showRemarks() {
  const list = (texts) => element("ul", {}, texts.map((text) => element("li", {}, text)));
  byId("totals").textContent =
    data.totals + (data.baseline === undefined ? "" : `. The baseline is ${data.baseline}.`);
  byId("remarks").append(element("div", {},
    data.problems.map(({ files, fatal, consequence, message }) =>
      folded(`${files.length === 1 ? files[0] : `${files.length} files`}: ${consequence}`,
        { class: fatal ? "problem error" : "problem warning", open: fatal && data.problems.length <= 3 },
        files.length > 1 && list(files),
        element("pre", {}, message))),
    data.notices.length > 0 && folded("Notes on this run", { open: data.notices.length <= 3 }, list(data.notices)),
    data.removed?.length > 0 && folded(`Removed kernels: ${data.removed.length}`, {}, list(data.removed))));
}

const byLinkName = new Map(kernels.map((kernel) => [kernel.id, kernel]));
let shown = {};

// A kernel that has gone is looked for by its name, which its other instantiations have too.
function drawList() {
  const lost = view.kernel.replace(/~[0-9a-f]+$/, "");
  byId("missing").hidden = !lost;
  byId("missing").textContent = `The link's kernel is not in this report. These kernels match its name, ${lost}.`;
  drawOverview();
  drawTable({ filter: lost || view.filter });
  if (lost) byId("table-title").scrollIntoView();
  if (shown.kernel)
    [...byId("kernels").querySelectorAll("a.name")].find((a) => a.dataset.kernel === shown.kernel.id)?.focus({ preventScroll: true });
}

function draw() {
  const kernel = byLinkName.get(view.kernel);
  byId("list").hidden = Boolean(kernel);
  byId("kernel").hidden = !kernel;
  document.title = kernel ? `${kernel.name} – cuspill report` : "cuspill report";
  if (kernel) {
    drawKernel(kernel);
    if (kernel !== shown.kernel) scrollTo(0, 0);
    byId("kernel-name").focus({ preventScroll: true });
    document.querySelector(".line.chosen")?.scrollIntoView({ block: "center" });
  } else {
    drawList();
  }
  shown = { kernel, width: innerWidth };
}

showRemarks();
setUpTable();
addEventListener("keydown", ({ key }) => key === "Escape" && shown.kernel && closeKernel());
addEventListener("resize", () => shown.width !== innerWidth && draw());
followAddress(draw);
