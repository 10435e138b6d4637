/* global data, byId, element, setUpTable, showKernel */

function folded(title, attributes, ...contents) {
  return element("details", attributes, element("summary", {}, title), contents);
}

function showRemarks() {
  const list = (texts) => element("ul", {}, texts.map((text) => element("li", {}, text)));
  byId("totals").textContent =
    data.totals + (data.baseline === undefined ? "" : `. Compared with ${data.baseline}`);
  byId("remarks").append(element("div", {},
    data.problems.map(({ files, fatal, consequence, message }) =>
      folded(`${files.length === 1 ? files[0] : `${files.length} files`}: ${consequence}`,
        { class: fatal ? "problem error" : "problem warning", open: fatal && data.problems.length <= 3 },
        files.length > 1 && list(files),
        element("pre", {}, message))),
    data.notices.length > 0 && folded("Notes on this run", { open: data.notices.length <= 3 }, list(data.notices)),
    data.removed?.length > 0 && folded(`Removed kernels: ${data.removed.length}`, {}, list(data.removed))));
}

// The address names the open kernel, so that it can be passed on and the back button closes it.
function followAddress() {
  const kernel = data.kernels[/^#kernel-(\d+)$/.exec(location.hash)?.[1]];
  if (kernel) showKernel(kernel);
  else byId("kernel").close();
}

showRemarks();
setUpTable();
addEventListener("hashchange", followAddress);
byId("kernel").addEventListener("close", () => {
  if (!byId("kernel").open) history.replaceState(null, "", "#");
});
followAddress();
