/* global data, byId, element */
/* exported figures, figureCell, setUpTable */

// A figure that a binary does not record is null.
const transition = (before, now, unit = "") =>
  before === undefined || before === now ? `${now ?? "?"}${unit}` : `${before ?? "?"}${unit} → ${now ?? "?"}${unit}`;

function measuredFigure(title, key, more) {
  return {
    title,
    value: (target) => target.measured[key] ?? 0,
    text: (target) => transition(target.before?.[key], target.measured[key]),
    ...more,
  };
}

// `value` sorts and `text` shows a measurement; `guess` gives both for an estimate.
const figures = [
  measuredFigure("Registers", "registers", {
    guess: ({ registers, low, high }) => [registers, `≈ ${registers} (${low}–${high})`],
  }),
  measuredFigure("Spill", "spill_store_bytes", {
    guess: ({ spill }) => (spill ? [1, "≈ likely"] : [0, "≈ no"]),
    bad: (target) => target.spills,
  }),
  measuredFigure("Stack", "stack_bytes", {
    guess: (estimate) => [estimate.stack_bytes, `≈ ${estimate.stack_bytes}`],
    bad: (target) => target.measured.stack_bytes > target.runtime_frame_bytes,
  }),
  measuredFigure("Shared", "shared_bytes"),
  {
    title: "Occupancy",
    lowIsBad: true,
    value: (target) => target.occupancy?.percent,
    text({ occupancy, percentBefore }) {
      if (!occupancy) return "?";
      if (occupancy.blocks_per_sm === 0) return "cannot start";
      return (occupancy.upper_bound ? "≤" : "") + transition(percentBefore, occupancy.percent, "%");
    },
    bad: (target) => target.occupancy?.blocks_per_sm === 0,
  },
];

function sortValueOf(figure, target) {
  if (target?.measured) return figure.value(target);
  return target?.estimate ? figure.guess?.(target.estimate)[0] : undefined;
}

function figureCell(figure, target) {
  const classes = ["figure", figure === figures[0] && "first", target?.status];
  let text = "";
  if (target?.measured) {
    text = figure.text(target);
    if (figure === figures[0] && target.stage !== "final") text += ` (${target.stage})`;
    classes.push(figure.bad?.(target) && "bad", (text === "0" || text === "?") && "quiet");
  } else if (target?.estimate) {
    text = figure.guess?.(target.estimate)[1] ?? "";
    classes.push("estimated");
  }
  return element("td", { class: classes.filter(Boolean).join(" ") }, text);
}

const levels = ["note", "warning", "error"];
const statuses = [undefined, "changed", "improved", "new", "worse"];
const most = (values) => values.reduce((a, b) => Math.max(a, b ?? 0), 0);

function rowOf(kernel, number) {
  const findings = kernel.findings.map((at) => data.findings[at]);
  const worst = (figure) => most(kernel.targets.map((target) => sortValueOf(figure, target)));
  const columns = [];
  for (const target of kernel.targets) columns[target.column] = target;
  const words = [kernel.name, kernel.signature, kernel.place, kernel.source];
  return {
    kernel,
    number,
    findings,
    columns,
    level: most(findings.map((finding) => levels.indexOf(finding.level) + 1)),
    status: most(kernel.targets.map((target) => statuses.indexOf(target.status))),
    registers: worst(figures[0]),
    spill: worst(figures[1]),
    stack: worst(figures[2]),
    words: [...words, ...findings.map((finding) => finding.check)].join("\n").toLowerCase(),
  };
}

const worstFirst = (a, b) =>
  b.level - a.level || b.spill - a.spill || b.stack - a.stack || b.registers - a.registers;

const selections = [
  ["all kernels", () => true],
  ["with findings", (row) => row.findings.length > 0],
  ["that spill", (row) => row.kernel.targets.some((t) => (t.measured ? t.spills : t.estimate?.spill))],
  ["with a stack", (row) => row.stack > 0],
  ...(data.baseline === undefined ? [] : [["that changed", (row) => row.status > 0]]),
];

function bodyRow(row) {
  const { kernel, findings } = row;
  const level = levels[row.level - 1];
  const count = findings.filter((finding) => finding.level === level).length;
  const others = findings.length > count && element("span", { class: "quiet" }, ` +${findings.length - count}`);
  const estimated = findings.every((finding) => finding.estimated) ? "≈ " : "";
  return element("tr", {},
    element("th", { scope: "row" },
      element("a", { href: `#kernel-${row.number}` }, kernel.name),
      element("div", { class: "quiet" }, kernel.place)),
    element("td", {},
      level && element("span", { class: level }, `${estimated}${count} ${level}${count > 1 ? "s" : ""}`),
      others),
    data.baseline !== undefined && element("td", {}, statuses[row.status]),
    data.targets.map((_, at) => figures.map((figure) => figureCell(figure, row.columns[at]))));
}

function setUpTable() {
  // A browser takes seconds to lay out thousands of rows.
  const pageRows = 100;
  const rows = data.kernels.map(rowOf).sort(worstFirst);
  const collator = new Intl.Collator("en", { numeric: true });
  let sorted = rows;
  let page = 0;

  function show(wantedPage) {
    const terms = byId("search").value.toLowerCase().split(/\s+/);
    const selected = selections[byId("only").selectedIndex][1];
    const matching = sorted.filter((row) => selected(row) && terms.every((term) => row.words.includes(term)));
    page = wantedPage;
    const start = page * pageRows;
    const shown = matching.slice(start, start + pageRows);
    byId("kernels").tBodies[0].replaceChildren(...shown.map(bodyRow));
    byId("kernels").parentElement.scrollTop = 0;
    byId("count").textContent =
      shown.length === 0 ? "no kernels" : `${start + 1}–${start + shown.length} of ${matching.length}`;
    byId("previous").disabled = page === 0;
    byId("next").disabled = start + pageRows >= matching.length;
  }

  // Rows without a value come last in either direction.
  function sortBy(head, key, ascendingFirst) {
    const current = head.getAttribute("aria-sort");
    const ascending = current ? current === "descending" : ascendingFirst;
    for (const other of byId("kernels").tHead.querySelectorAll("th")) other.removeAttribute("aria-sort");
    head.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    const order = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
    const known = rows.filter((row) => key(row) !== undefined);
    known.sort((a, b) => (ascending ? 1 : -1) * order(key(a), key(b)));
    sorted = known.concat(rows.filter((row) => key(row) === undefined));
    show(0);
  }

  function heading(title, attributes, key, ascendingFirst = false) {
    const click = () => sortBy(head, key, ascendingFirst);
    const head = element("th", { scope: "col", ...attributes }, element("button", { type: "button", click }, title));
    return head;
  }

  byId("kernels").tHead.append(
    element("tr", {},
      heading("Kernel", { rowspan: 2, class: "corner" }, (row) => row.kernel.name, true),
      heading("Findings", { rowspan: 2, "aria-sort": "descending" }, (row) => row.level),
      data.baseline !== undefined && heading("Change", { rowspan: 2 }, (row) => row.status),
      data.targets.map(({ label, toolkit }) =>
        element("th", { scope: "colgroup", colspan: figures.length, class: "first", title: `CUDA ${toolkit}` }, label))),
    element("tr", {},
      data.targets.map((_, at) => figures.map((figure) =>
        heading(figure.title, { class: figure === figures[0] ? "figure first" : "figure" },
          (row) => sortValueOf(figure, row.columns[at]), figure.lowIsBad)))));
  byId("only").append(...selections.map(([title]) => element("option", {}, title)));
  byId("search").addEventListener("input", () => show(0));
  byId("only").addEventListener("change", () => show(0));
  byId("previous").addEventListener("click", () => show(page - 1));
  byId("next").addEventListener("click", () => show(page + 1));
  show(0);
}
