/* global data, byId, counted, element, shape, fill, view, go, link */
/* global columns, directionOf, labelOf, spills, kernels, chosenColumn, rowsOf, kernelLink, registerStep, stepOf */
/* exported drawOverview */

const toTable = () => {
  byId("table-title").focus({ preventScroll: true });
  byId("table-title").scrollIntoView();
};
const unfiltered = { only: "", filter: "", registers: "", page: "" };

function panel(title, only, { none, describe, unknown = "" }) {
  const mostListed = 5;
  const rows = rowsOf({ only });
  return element("section", { class: "panel", id: `overview-${only}` },
    element("h2", {}, title, " ", element("span", { class: rows.length > 0 ? "bad" : "quiet" },
      rows.length === 0 && unknown ? "?" : `${rows.length}`)),
    rows.length === 0 && !unknown && element("p", { class: "quiet" }, none),
    element("ul", {}, rows.slice(0, mostListed).map((row) => element("li", {},
      kernelLink(row), element("div", { class: "quiet" }, `${labelOf(row.target)}: ${describe(row.target)}`)))),
    rows.length > mostListed && link({ ...unfiltered, only }, { then: toTable }, `Show all ${rows.length}`),
    unknown && element("p", { class: "quiet" }, unknown));
}

function whatChanged(target) {
  if (!target.before) return `new, and spills ${counted(target.now.spill, "byte")}`;
  const [worse, better] = ["worse", "improved"].map((direction) => columns
    .filter((column) => directionOf(column, target) === direction)
    .map((column) => `${column.title.toLowerCase()} ${column.text(target)}`).join(", "));
  return (worse || "see its findings") + (better && `; better: ${better}`);
}

// What is not known must not look clean.
function whyNoneInLoops() {
  const column = chosenColumn();
  const untraced = kernels.filter(({ targets }) =>
    targets.some((target) => (column < 0 || target.column === column) && (target.inLoops ?? null) === null));
  const failed = data.problems.filter(({ fatal }) => fatal).flatMap(({ files }) => files);
  const unknown = [untraced.length > 0 && counted(untraced.length, "kernel"), failed.length > 0 && counted(new Set(failed).size, "file")];
  if (unknown.some(Boolean)) return `That is not known for ${unknown.filter(Boolean).join(" and ")}.`;
  return kernels.length === 0 ? "The report has no kernel." : "";
}

function binsOf(column) {
  const bins = Array.from({ length: 256 / registerStep }, () => ({ all: 0, spilling: 0, estimated: 0 }));
  for (const { targets } of kernels) {
    const target = targets.find((each) => each.column === column && (each.now || each.estimate));
    if (!target) continue;
    const bin = bins[stepOf((target.now ?? target.estimate).registers)];
    bin.all += 1;
    bin.spilling += spills(target);
    bin.estimated += !target.now;
  }
  return bins;
}

// Bars count the kernels at each step of registers. The line is the occupancy that the step allows.
function histogram(column, width) {
  const { label, curve } = data.targets[column];
  const bins = binsOf(column);
  const box = { left: 44, right: width - 40, top: 10, bottom: 130 };
  const tallest = Math.max(1, ...bins.map(({ all }) => all));
  const x = (registers) => box.left + ((box.right - box.left) * registers) / 256;
  const y = (share) => box.bottom - (box.bottom - box.top) * share;
  const text = (atX, atY, anchor, words) => shape("text", { x: atX, y: atY, "text-anchor": anchor }, words);
  const bar = (at, count, kind) => {
    const top = Math.min(y(count / tallest), box.bottom - 3);
    return count > 0 && shape("rect", {
      x: x(at * registerStep) + 0.5, y: top, width: x(registerStep) - box.left - 1, height: box.bottom - top, class: kind,
    });
  };
  const stairs = curve !== undefined && data.curves[curve].percent.map((percent, at) =>
    `${at === 0 ? "M" : "L"}${x(at * registerStep)},${y(percent / 100)}H${x((at + 1) * registerStep)}`);
  return element("figure", {},
    element("h3", {}, label, bins.some(({ estimated }) => estimated > 0) && ", with estimates"),
    shape("svg", { width, height: 152, role: "img", "aria-label": `Kernels by registers on ${label}` },
      shape("path", { d: `M${box.left},${box.top}H${box.right}M${box.left},${box.bottom}H${box.right}`, class: "grid" }),
      text(box.left - 6, box.top + 4, "end", `${tallest}`), text(box.left - 6, box.bottom + 4, "end", "0"),
      [32, 64, 96, 128, 168, 255].map((tick) => text(x(tick), box.bottom + 17, "middle", `${tick}`)),
      bins.map(({ all, spilling }, at) => {
        const registers = `${at * registerStep + 1}-${(at + 1) * registerStep}`;
        const click = () => {
          go({ ...unfiltered, target: label, registers });
          toTable();
        };
        return all > 0 && shape("g", { class: "bin", click },
          shape("title", {}, `${registers} registers: ${counted(all, "kernel")}, ${spilling} with a spill`),
          bar(at, all, "bar"), bar(at, spilling, "bar spilling"));
      }),
      stairs && [
        shape("path", { d: stairs.join(""), class: "steps" }),
        [0, 50, 100].map((tick) => text(box.right + 5, y(tick / 100) + 4, "start", `${tick}%`)),
      ]));
}

function drawOverview() {
  const chosen = chosenColumn();
  const keepFocus = () => byId("targets").querySelector("[aria-current]").focus({ preventScroll: true });
  fill(byId("targets"), data.targets.length > 1 && ["", ...data.targets.map(({ label }) => label)].map((target, at) =>
    link({ target, page: "" }, { "aria-current": at - 1 === chosen && "true", then: keepFocus }, target || "All targets")),
  view.target && chosen < 0 && element("span", { class: "warning" }, `This report has no target ${view.target}.`));

  const inLoops = panel("Spills in a loop", "loop", {
    none: "No loop runs a spill.",
    unknown: whyNoneInLoops(),
    describe: ({ now, inLoops: accesses }) => `spills ${counted(now.spill, "byte")}; loops run ${accesses} of the stores and loads`,
  });
  const plots = element("div", { class: "plots" });
  fill(byId("overview"),
    element("div", { class: "panels" },
      data.baseline !== undefined &&
        panel("Got worse", "worse", { none: "No kernel that was compared got worse.", describe: whatChanged }),
      rowsOf({ only: "launch" }).length > 0 &&
        panel("Cannot start", "launch", { describe: ({ now }) => `${now.registers} registers` }),
      inLoops),
    element("section", { class: "panel" },
      element("h2", {}, "Kernels by registers"), plots,
      element("p", { class: "quiet" }, "Red kernels spill. The line is the occupancy that the registers allow ",
        "in blocks of 128 threads, so a bar just right of a step is close to a gain. Click a bar to list its kernels.")));

  const shown = chosen < 0 ? [...data.targets.keys()] : [chosen];
  const across = Math.max(Math.min(shown.length, Math.floor(plots.clientWidth / 340)), 1);
  fill(plots, shown.map((column) => histogram(column, Math.floor(plots.clientWidth / across) - 1)));
}
