/* global data, element */
/* exported annotatedSource */

function listing(file, places) {
  const numbers = new Set();
  for (const { line, first, last } of places) {
    numbers.add(line);
    for (let number = first; number <= last; ++number) if (number in file.lines) numbers.add(number);
  }
  const sorted = [...numbers].sort((a, b) => a - b);
  return element("section", { class: "listing" },
    element("h4", {}, file.path),
    sorted.map((number, at) => {
      const marks = places.filter((place) => place.line === number && place.text);
      const text = file.lines[number];
      return [
        at > 0 && sorted[at - 1] < number - 1 && element("div", { class: "gap" }, "⋯"),
        element("div", { class: marks.length > 0 ? "line marked" : "line" },
          element("span", { class: "number" }, `${number}`),
          text === undefined ? element("span", { class: "quiet" }, "(this file's text is not in the report)") : element("code", {}, text)),
        marks.map((mark) => element("div", { class: `mark ${mark.kind ?? mark.level}` }, mark.text)),
      ];
    }));
}

// The kernel's definition, then the other lines of which there is something to say.
function annotatedSource(kernel, target) {
  const findings = kernel.findings.map((at) => data.findings[at]);
  const places = [
    kernel,
    ...findings.map((finding) => ({ ...finding, text: `${finding.level}: ${finding.check}` })),
    ...target.annotations.map((at) => data.annotations[at]),
  ].filter((place) => place.line > 0);
  return [...new Set(places.map((place) => place.file))].map((at) =>
    listing(data.files[at], places.filter((place) => place.file === at)));
}
