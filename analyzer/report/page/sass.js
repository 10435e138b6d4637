/* global data, counted, placeText, element */
/* exported machineCode */

function instructionLines(listing) {
  const deepest = Math.max(0, ...listing.map(([, depth]) => depth));
  return listing.map(([offset, depth, registers, text, label, at, spill]) => {
    const bars = "│".repeat(depth).padEnd(deepest + 1);
    const source = at && (data.files[at[0]].lines[at[1]] ?? "").trim();
    const line = `${offset.toString(16).padStart(4, "0")} ${`${registers}`.padStart(3)}  ${text}`;
    return [
      label && `${bars}${label}:\n`,
      at && element("span", { class: "quiet" }, `${bars}// ${placeText(at)}  ${source}\n`),
      spill ? element("span", { class: "bad" }, `${bars}${line.padEnd(48)} ← ${spill}\n`) : `${bars}${line}\n`,
    ];
  });
}

// A listing can be long, so it is built only when the reader opens it.
function machineCode({ listing, pressure }) {
  if (listing === undefined)
    return pressure && element("p", { class: "quiet" }, "The page has no room for its machine code; 'cuspill explain --sass' prints it.");
  const instructions = data.listings[listing];
  const toggle = ({ target }) => target.childElementCount === 1 && target.append(
    element("p", { class: "quiet" }, "A bar for each loop, then the offset, the live registers and the instruction."),
    element("pre", { class: "sass", tabindex: 0 }, instructionLines(instructions)));
  return element("details", { id: "sass", toggle }, element("summary", {}, `Machine code: ${counted(instructions.length, "instruction")}`));
}
