/* global data, byId, counted, placeText, element, fill, view, go, link */
/* global columns, figureCell, targetsOf, labelOf, worseFirst, isAbout, cannotStart, spills */
/* exported kernels, chosenColumn, rowsOf, kernelLink, setUpTable, drawTable */

const rowsOnAPage = 100;
const levels = ["note", "warning", "error"];
const kernels = data.kernels.map((kernel) => ({
  ...kernel,
  place: kernel.at ? placeText(kernel.at) : kernel.source,
  targets: targetsOf(kernel),
  tags: kernel.tags.map((at) => data.tags[at]),
}));

const tagsOn = (kernel, target) => kernel.tags.filter((tag) => !target || isAbout(tag, target));
const selections = {
  "": ["All kernels", () => true],
  findings: ["With a finding", (target, kernel) => tagsOn(kernel, target).length > 0],
  spill: ["That spill", spills],
  loop: ["That spill in a loop", ({ inLoops }) => inLoops > 0],
  stack: ["With a stack of their own", ({ ownStack, estimate }) => ownStack || estimate?.stack > 0],
  launch: ["That cannot start", cannotStart],
  ...(data.baseline !== undefined && {
    worse: ["That got worse", (target) => target.status === "worse" || (target.status === "new" && spills(target))],
    changed: ["That changed", ({ status }) => status !== undefined],
  }),
};

const chosenColumn = () => data.targets.findIndex(({ label }) => label === view.target);
const compiledIn = (kernel) => (kernel.place.startsWith(kernel.source) ? "" : ` in ${kernel.source}`);
const tagText = ({ check, file, known, estimated }) =>
  `${estimated ? "≈ " : ""}${check.replace(/^cuspill-/, "")}${file ? ` in ${file}` : ""}${known ? " (known)" : ""}`;
const gravity = (tags) => Math.max(0, ...tags.map(({ level, known }) => (known ? 0 : levels.indexOf(level))));

// "spill" is the worst first, and "-spill" the other way round. What is not known comes last.
function orderOf(sort) {
  const key = sort.replace(/^-/, "");
  const sign = key === sort ? 1 : -1;
  const column = columns.find((each) => each.key === key);
  if (key === "name") return (a, b) => sign * names.compare(a.kernel.name, b.kernel.name);
  if (!column) return (a, b) => (b.gravity === 2) - (a.gravity === 2) || worseFirst(a.target, b.target);
  return (a, b) => {
    const [first, second] = [column.sortValue(a.target), column.sortValue(b.target)];
    if (first === undefined || second === undefined) return (first === undefined) - (second === undefined);
    return sign * (column.lowIsBad ? first - second : second - first);
  };
}
const names = new Intl.Collator("en", { numeric: true });

// One row for each kernel that matches. The filter sees what the row shows, and nothing else.
function rowsOf({ only = "", filter = "", registers = "", sort = "" }) {
  const column = chosenColumn();
  const selects = Object.hasOwn(selections, only) ? selections[only][1] : () => true;
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean).map((word) => word.replace(/^cuspill-(?=.)/, ""));
  const [fewest, most] = registers.split("-").map(Number);
  const inRange = ({ now, estimate }) =>
    registers === "" || (fewest <= (now ?? estimate)?.registers && (now ?? estimate).registers <= most);
  const worstOfSort = orderOf(sort.replace(/^-/, ""));
  const rows = [];
  for (const kernel of kernels) {
    let row;
    for (const target of kernel.targets) {
      if ((column >= 0 && target.column !== column) || !inRange(target) || !selects(target, kernel)) continue;
      const other = { kernel, target };
      if (!row || (worstOfSort(other, row) || worseFirst(target, row.target)) < 0) row = other;
    }
    if (!row) continue;
    row.tags = tagsOn(kernel, column >= 0 && row.target);
    row.gravity = gravity(row.tags);
    const text = words.length > 0 &&
      [kernel.name, kernel.place, compiledIn(kernel), ...row.tags.map(tagText)].join(" ").toLowerCase();
    if (words.every((word) => text.includes(word))) rows.push(row);
  }
  return rows.sort(orderOf(sort));
}

function kernelLink({ kernel, target }) {
  return link({ kernel: kernel.id, on: labelOf(target), line: "" }, { class: "name", "data-kernel": kernel.id }, kernel.name);
}

function rowElement(row) {
  const { kernel, target } = row;
  const tags = new Map(row.tags.toSorted((a, b) => gravity([b]) - gravity([a])).map((tag) => [tagText(tag), tag]));
  return element("tr", {},
    element("th", { scope: "row" }, kernelLink(row),
      element("div", { class: "quiet" }, kernel.place, compiledIn(kernel)),
      element("div", {}, [...tags].map(([text, { level, known }]) =>
        [element("span", { class: `tag ${known ? "note" : level}`, title: level }, text), " "]))),
    element("td", { "data-title": "Target" }, labelOf(target),
      target.status && [" ", element("span", { class: `tag ${target.status}` }, target.status)]),
    columns.map((column) => figureCell(column, target)));
}

function heading({ key, title, lowIsBad }) {
  const reversed = view.sort === `-${key}`;
  const ascends = Boolean(lowIsBad) !== reversed;
  const click = () => {
    go({ sort: view.sort === key ? `-${key}` : key, page: "" });
    byId(`sort-${key}`).focus({ preventScroll: true });
  };
  return element("th", {
    scope: "col",
    class: key !== "name" && "figure",
    "aria-sort": (reversed || view.sort === key) && (ascends ? "ascending" : "descending"),
  }, element("button", { type: "button", id: `sort-${key}`, click }, title));
}

function drawTable({ everyRow = false, filter = view.filter } = {}) {
  const rows = rowsOf({ ...view, filter });
  const pages = Math.max(Math.ceil(rows.length / rowsOnAPage), 1);
  const page = Math.min(Math.max(Number.parseInt(view.page, 10) || 1, 1), pages);
  const first = everyRow ? 0 : (page - 1) * rowsOnAPage;
  const shown = everyRow ? rows : rows.slice(first, first + rowsOnAPage);
  if (byId("search").value !== filter) byId("search").value = filter;
  byId("only").value = Object.hasOwn(selections, view.only) ? view.only : "";
  byId("order").value = view.sort.replace(/^-/, "");
  byId("count").textContent = rows.length === shown.length
    ? counted(rows.length, "kernel")
    : `${first + 1}–${first + shown.length} of ${counted(rows.length, "kernel")}`;
  for (const [id, to] of [["previous", page - 1], ["next", page + 1]]) {
    byId(id).disabled = to < 1 || to > pages;
    byId(id).hidden = pages === 1;
    byId(id).onclick = () => go({ page: to > 1 ? `${to}` : "" });
  }
  fill(byId("range"), view.registers &&
    link({ registers: "", page: "" }, { class: "tag", title: "Show all again" }, `${view.registers} registers ×`));
  fill(byId("kernels").tHead, element("tr", {},
    heading({ key: "name", title: "Kernel", lowIsBad: true }), element("th", { scope: "col" }, "Target"), columns.map(heading)));
  fill(byId("kernels").tBodies[0], shown.map(rowElement));
}

function setUpTable() {
  const option = (value, text) => element("option", { value }, text);
  fill(byId("only"), Object.entries(selections).map(([key, [title]]) => option(key, title)));
  fill(byId("order"), option("", "The worst first"), option("name", "By name"),
    columns.map(({ key, title }) => option(key, `By ${title.toLowerCase()}`)));
  const choose = (changes, how) => go({ ...changes, page: "", kernel: "", on: "", line: "" }, how);
  byId("only").addEventListener("change", ({ target }) => choose({ only: target.value }));
  byId("order").addEventListener("change", ({ target }) => choose({ sort: target.value }));
  byId("search").addEventListener("input", ({ target }) => choose({ filter: target.value }, { typing: true }));
  addEventListener("beforeprint", () => drawTable({ everyRow: true }));
  addEventListener("afterprint", () => drawTable());
}
