/* global data, element */
/* exported columns, directionOf, figureCell, targetsOf, labelOf, worseFirst, isAbout, cannotStart, spills */

// A kernel on one target: its figures, which kernels share, and the number of its details.
const targetsOf = (kernel) => kernel.targets.map(([at, details]) => ({ ...data.figures[at], details }));
const labelOf = (target) => data.targets[target.column].label;
const isAbout = (finding, target) => finding.columns.length === 0 || finding.columns.includes(target.column);
const cannotStart = (target) => target.now?.cannotStart === true;
const spills = (target) => (target.now ? target.now.spill > 0 : target.estimate?.spill === true);

function transition({ before, now }, read) {
  const [was, is] = [before && read(before), read(now)];
  return !before || was === is ? `${is ?? "?"}` : `${was ?? "?"} → ${is ?? "?"}`;
}

function measured(key, title, more) {
  return { key, title, value: ({ now }) => now[key], text: (target) => transition(target, (side) => side[key]), ...more };
}

function occupancyText(side) {
  if (side.occupancy === undefined) return undefined;
  return side.cannotStart ? "cannot start" : `${side.upperBound ? "≤" : ""}${side.occupancy}%`;
}

// `value` sorts and `text` shows a measurement; `guess` gives both for an estimate.
const columns = [
  measured("registers", "Registers", {
    text: (target) => transition(target, (side) => side.registers) + (target.stage ? ` (${target.stage})` : ""),
    guess: ({ registers, low, high }) => [registers, `≈ ${registers} (${low}–${high})`],
  }),
  measured("spill", "Spill", { guess: ({ spill }) => (spill ? [1, "≈ likely"] : [0, "≈ no"]), bad: spills }),
  {
    key: "loops",
    title: "In loops",
    value: ({ inLoops }) => inLoops ?? undefined,
    text: ({ inLoops }) => `${inLoops ?? "?"}`,
    bad: ({ inLoops }) => inLoops > 0,
  },
  measured("stack", "Stack", {
    text: (target) => transition(target, (side) => side.stack) + (target.unbounded ? "+" : ""),
    guess: ({ stack }) => [stack, `≈ ${stack}`],
    bad: ({ ownStack }) => ownStack,
  }),
  measured("shared", "Shared"),
  measured("occupancy", "Occupancy", { lowIsBad: true, text: (target) => transition(target, occupancyText), bad: cannotStart }),
].map((column) => ({
  ...column,
  sortValue: (target) => (target.now ? column.value(target) : target.estimate && column.guess?.(target.estimate)[0]),
}));

// Whether this one figure is "worse" or "improved", whatever the verdict on the kernel.
function directionOf({ key, lowIsBad }, { before, now }) {
  const growth = now?.[key] - before?.[key];
  if (!growth) return undefined;
  return growth > 0 === Boolean(lowIsBad) ? "improved" : "worse";
}

function figureCell(column, target) {
  const text = target.now ? column.text(target) : (target.estimate && column.guess?.(target.estimate)[1]) ?? "?";
  const kind = [
    !target.now && "estimated",
    target.now && column.bad?.(target) && "bad",
    (text === "0" || text === "?") && "quiet",
    directionOf(column, target),
  ];
  return element("td", { class: ["figure", ...kind].filter(Boolean).join(" "), "data-title": column.title }, text);
}

const badness = [
  cannotStart,
  ({ status }) => status === "worse",
  ({ inLoops }) => inLoops ?? 0,
  ({ now, estimate }) => now?.spill ?? estimate?.spill ?? 0,
  ({ now, estimate, ownStack }) => (ownStack ? now.stack : estimate?.stack ?? 0),
  ({ now, estimate }) => (now ?? estimate)?.registers ?? 0,
];

function worseFirst(a, b) {
  for (const of of badness) {
    const order = of(b) - of(a);
    if (order !== 0) return order;
  }
  return 0;
}
