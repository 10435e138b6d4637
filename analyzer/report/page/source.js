/* global data, placeText, element, shape, view, link */
/* exported placeLink, annotatedSource, editListings */

const linesAround = 2;
const isShown = ([file, line]) => line in data.files[file].lines;

// A link to the line, if the page has its text. It leaves out the file that the reader is `near`.
function placeLink(at, near) {
  if (!at) return "";
  const text = at[0] === near?.[0] ? `line ${at[1]}` : placeText(at);
  return isShown(at) ? link({ line: placeText(at) }, {}, text) : element("span", { class: "quiet" }, text);
}

function gauge([, registers, slots, depth], most) {
  const width = (count) => (64 * count) / most;
  return element("span", { class: "gauge", title: `${registers} live registers and ${slots} spill slots, at loop depth ${depth}` },
    shape("svg", { width: 64, height: 10, "aria-hidden": "true" },
      shape("rect", { width: width(registers), height: 10, class: "bar" }),
      shape("rect", { x: width(registers), width: width(slots), height: 10, class: "bar spilling" })),
    ` ${registers}`, slots > 0 && element("span", { class: "bad" }, `+${slots}`));
}

function lineElement(number, text, kind, extra) {
  return element("div", { class: `line ${kind}` }, element("span", { class: "number" }, number), element("code", {}, text), extra);
}

function listing(file, { ranges, marks, pressure, edits, most }) {
  const { path, lines } = data.files[file];
  const numbers = Object.keys(lines).map(Number).filter((line) => ranges.some(([first, last]) => first <= line && line <= last));
  return numbers.length > 0 && element("section", { class: "listing" },
    element("h4", {}, path),
    numbers.map((line, at) => {
      const own = marks.filter((mark) => mark.at[1] === line);
      const live = pressure.find(([place]) => place[1] === line);
      const place = placeText([file, line]);
      const kinds = [
        own.length > 0 && "marked",
        edits.some((edit) => edit.at[1] <= line && line < edit.at[1] + edit.count) && "added",
        view.line === place && "chosen",
      ];
      return [
        at > 0 && numbers[at - 1] < line - 1 && element("div", { class: "gap" }, "⋯"),
        lineElement(link({ line: place }, { "aria-label": place, tabindex: -1 }, `${line}`), lines[line],
          kinds.filter(Boolean).join(" "), live && gauge(live, most)),
        own.map((mark) => element("div", { class: `mark ${mark.kind}` }, mark.text)),
      ];
    }));
}

// The kernel's definition, then the other lines of which there is something to say.
function annotatedSource(kernel, details, findings) {
  const pressure = details.pressure ?? [];
  const most = Math.max(1, ...pressure.map(([, registers, slots]) => registers + slots));
  const marks = details.marks.filter(({ at }) => at);
  const { values = [], loops = [] } = details.spills ?? {};
  const places = [
    ...[kernel, ...marks, ...findings, ...findings.flatMap(({ notes }) => notes), ...values, ...loops].map(({ at }) => at),
    ...pressure.map(([at]) => at),
  ].filter(Boolean);
  return [...new Set(places.map(([file]) => file))].map((file) => listing(file, {
    ranges: [
      ...(kernel.at?.[0] === file ? [kernel.lines] : []),
      ...places.filter((at) => at[0] === file).map(([, line]) => [line - linesAround, line + linesAround]),
    ],
    marks: marks.filter(({ at }) => at[0] === file),
    pressure: pressure.filter(([at]) => at[0] === file),
    edits: details.edits.filter(({ at }) => at[0] === file),
    most,
  }));
}

// Each edit with the lines that it replaced, and one unchanged line on either side.
function editListings(edits) {
  return edits.map(({ at: [file, first], count, removed }) => {
    const { path, lines } = data.files[file];
    const today = (line, kind) => line in lines && lineElement(kind ? `+ ${line}` : `${line}`, lines[line], kind);
    return element("section", { class: "listing edit" },
      element("h4", {}, path, data.files[file].missing && ", whose new text was not at hand"),
      today(first - 1, ""),
      removed.map((text) => lineElement("−", text, "removed")),
      Array.from({ length: count }, (_, at) => today(first + at, "added")),
      today(first + count, ""));
  });
}
