/* global data, element, shape */
/* exported occupancyPlot, registerStep, stepOf */

// A curve has one entry for each step in which registers are allocated.
const registerStep = 8;
const mostRegisters = 255;
const stepOf = (registers) => Math.ceil(Math.min(Math.max(registers, 1), mostRegisters) / registerStep) - 1;
const registersOf = (target) => (target.now ?? target.estimate).registers;

// It is drawn at its real width, so that its text keeps its size on a narrow screen.
function plotOf(curve, target, width) {
  const box = { left: 44, right: width - 14, top: 28, bottom: 198 };
  const x = (registers) => box.left + ((box.right - box.left) * registers) / 256;
  const y = (percent) => box.bottom - ((box.bottom - box.top) * percent) / 100;
  const label = (atX, atY, anchor, text, kind) =>
    shape("text", { x: atX, y: atY, "text-anchor": anchor, class: kind }, text);
  const point = (registers, kind) =>
    shape("circle", { cx: x(registers), cy: y(curve.percent[stepOf(registers)]), r: 5, class: kind });
  const stairs = curve.percent.map((percent, at) =>
    `${at === 0 ? "M" : "L"}${x(at * registerStep)},${y(percent)}H${x((at + 1) * registerStep)}`);

  const { now: measured, estimate, before } = target;
  const { cap } = data.details[target.details];
  const registers = registersOf(target);
  const percent = curve.percent[stepOf(registers)];
  const position = `${measured ? "" : "estimated "}${registers} registers, ${percent}%`;
  const side = x(registers) > width / 2 ? -1 : 1;
  return shape("svg", { width, height: 240, role: "img", "aria-label": `Occupancy against registers: ${position}` },
    [0, 25, 50, 75, 100].map((tick) => [
      shape("path", { d: `M${box.left},${y(tick)}H${box.right}`, class: "grid" }),
      label(box.left - 8, y(tick) + 4, "end", `${tick}%`),
    ]),
    [0, 32, 64, 96, 128, 160, 192, 224, 255].map((tick) => label(x(tick), box.bottom + 18, "middle", `${tick}`)),
    label((box.left + box.right) / 2, box.bottom + 36, "middle", "registers per thread"),
    !measured && shape("rect", {
      x: x(estimate.low), y: box.top, width: x(estimate.high) - x(estimate.low), height: box.bottom - box.top, class: "range",
    }),
    cap < mostRegisters && [
      shape("path", { d: `M${x(cap)},${box.top - 16}V${box.bottom}`, class: "cap" }),
      label(x(cap) - 5, box.top - 14, "end", `cap ${cap}`),
    ],
    shape("path", { d: stairs.join(""), class: "curve" }),
    before && before.registers !== registers && point(before.registers, "before"),
    point(registers, measured ? "position" : "position guessed"),
    label(x(registers) + 9 * side, y(percent) + (percent > 90 ? 19 : -9), side > 0 ? "start" : "end", position, "here"));
}

function captionOf(curve, target) {
  const step = stepOf(registersOf(target));
  const blocks = curve.blocks[step];
  const better = curve.blocks.findLastIndex((others) => others > blocks);
  const fit = (count) => (count === 1 ? "1 block fits" : `${count} blocks fit`);
  return [
    !target.now && "By the estimate, whose range is shaded:",
    blocks === 0 ? "This launch cannot start." : `${fit(blocks)} on an SM.`,
    better >= 0 &&
      `With ${registersOf(target) - (better + 1) * registerStep} registers fewer, at ${(better + 1) * registerStep}, ` +
      `${fit(curve.blocks[better])} (${curve.percent[better]}%).`,
    better < 0 && blocks > 0 && curve.percent[step] < 100 &&
      `Fewer registers would gain nothing: ${curve.sharedLimits ? "shared memory" : "the block size"} limits it.`,
    curve.sharedUnknown && "Not all of its shared memory is known, so the curve is an upper bound.",
    target.before && target.before.registers !== registersOf(target) &&
      `The grey dot is the baseline's ${target.before.registers} registers.`,
  ].filter(Boolean).join(" ");
}

function occupancyPlot(target, width) {
  const details = data.details[target.details];
  if (details.curves.length === 0) return [element("p", {}, "The limits of this architecture are not known.")];
  const curves = details.curves.map((at) => data.curves[at]);
  const percents = curves.map((curve) => curve.percent[stepOf(registersOf(target))]);
  const sizes = element("select", { id: "block-size" },
    curves.map((curve) => element("option", {}, `${curve.threads} threads`)));
  sizes.selectedIndex = details.launchKnown ? percents.indexOf(Math.min(...percents)) : curves.length >> 1;
  const figure = element("figure");
  const draw = () => {
    const curve = curves[sizes.selectedIndex];
    figure.replaceChildren(plotOf(curve, target, width), element("figcaption", {}, captionOf(curve, target)));
  };
  sizes.addEventListener("change", draw);
  draw();
  return [
    element("label", {}, details.launchKnown ? "With blocks of " : "No block size is known. If it were ", sizes),
    figure,
  ];
}
