/* global data, element, shape */
/* exported occupancyPlot */

// A curve has one entry for each step in which registers are allocated.
const registerStep = 8;
const mostRegisters = 255;
const stepOf = (registers) => Math.ceil(Math.min(Math.max(registers, 1), mostRegisters) / registerStep) - 1;
const registersOf = (target) => (target.measured ?? target.estimate).registers;

function plotOf(curve, target) {
  const box = { left: 52, right: 700, top: 28, bottom: 218 };
  const x = (registers) => box.left + ((box.right - box.left) * registers) / 256;
  const y = (percent) => box.bottom - ((box.bottom - box.top) * percent) / 100;
  const label = (atX, atY, anchor, text, kind) =>
    shape("text", { x: atX, y: atY, "text-anchor": anchor, class: kind }, text);
  const point = (registers, kind) =>
    shape("circle", { cx: x(registers), cy: y(curve.percent[stepOf(registers)]), r: 5, class: kind });
  const stairs = curve.percent.map((percent, at) =>
    `${at === 0 ? "M" : "L"}${x(at * registerStep)},${y(percent)}H${x((at + 1) * registerStep)}`);

  const { measured, estimate, before, register_cap: cap } = target;
  const registers = registersOf(target);
  const percent = curve.percent[stepOf(registers)];
  const position = `${measured ? "" : "estimated "}${registers} registers, ${percent}%`;
  const side = registers > 170 ? -1 : 1;
  return shape("svg", { viewBox: "0 0 720 260", role: "img", "aria-label": `Occupancy against registers: ${position}` },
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
      label(x(cap) - 5, box.top - 8, "end", `cap ${cap}`),
    ],
    shape("path", { d: stairs.join(""), class: "curve" }),
    before && before.registers !== registers && point(before.registers, "before"),
    point(registers, measured ? "position" : "position guessed"),
    label(x(registers) + 9 * side, y(percent) - 9, side > 0 ? "start" : "end", position, "here"));
}

function captionOf(curve, target) {
  const step = stepOf(registersOf(target));
  const blocks = curve.blocks[step];
  const better = curve.blocks.findLastIndex((others) => others > blocks);
  const fit = (count) => (count === 1 ? "1 block fits" : `${count} blocks fit`);
  return [
    !target.measured && "By the estimate, whose range is shaded:",
    blocks === 0 ? "This launch cannot start." : `${fit(blocks)} on an SM.`,
    better >= 0 &&
      `With ${(better + 1) * registerStep} registers or fewer, ${fit(curve.blocks[better])} (${curve.percent[better]}%).`,
    curve.sharedUnknown && "Not all of its shared memory is known, so the curve is an upper bound.",
    target.before && target.before.registers !== registersOf(target) &&
      `The grey dot is the baseline's ${target.before.registers} registers.`,
  ].filter(Boolean).join(" ");
}

function occupancyPlot(target) {
  if (target.curves.length === 0) return [element("p", {}, "The limits of this architecture are not known.")];
  const curves = target.curves.map((at) => data.curves[at]);
  const percents = curves.map((curve) => curve.percent[stepOf(registersOf(target))]);
  const sizes = element("select", { id: "block-size" },
    curves.map((curve) => element("option", {}, `${curve.threads} threads`)));
  sizes.selectedIndex = target.launchKnown ? percents.indexOf(Math.min(...percents)) : curves.length >> 1;
  const figure = element("figure");
  const draw = () => {
    const curve = curves[sizes.selectedIndex];
    figure.replaceChildren(plotOf(curve, target), element("figcaption", {}, captionOf(curve, target)));
  };
  sizes.addEventListener("change", draw);
  draw();
  return [
    element("label", {}, target.launchKnown ? "With blocks of " : "No block size is known. If it were ", sizes),
    figure,
  ];
}
