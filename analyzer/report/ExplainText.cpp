#include "checks/Outcomes.h"
#include "checks/Wording.h"
#include "model/Cost.h"
#include "report/Explanation.h"
#include "report/ReviewLocation.h"
#include "report/Table.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace cuspill {
namespace {

constexpr size_t pageWidth = 100;

std::string clipped(StringRef text, size_t width) {
  std::string shown = printable(replaceAll(text, "\t", "  "));
  if (widthOf(shown) <= width)
    return shown;
  shown.resize(std::min(shown.size(), 4 * width));
  while (!llvm::json::isUTF8(shown) || widthOf(shown) >= width)
    shown.pop_back();
  return shown + "…";
}

class Page {
public:
  Page(const Report &report, const Kernel &kernel, llvm::raw_ostream &out)
      : report(report), kernel(kernel), facts(worstTarget(kernel)),
        explanation(explanationOf(kernel, facts)), out(out) {}

  void print(size_t instantiations) {
    heading(formatted("{0}: {1}", placeOf(kernel.location), shortened(kernel.id.name)));
    if (instantiations > 1)
      paragraph(
          formatted("The worst of {0} instantiations; --kernel names another.", instantiations));
    constexpr size_t mostColumns = 3;
    for (llvm::ArrayRef<TargetFacts> rest = kernel.targets; !rest.empty();
         rest = rest.drop_front(std::min(rest.size(), mostColumns)))
      printTargets(rest.take_front(mostColumns));
    paragraph(formatted("\nOn {0}, {1}.", kernel.labelOf(facts), capNote(kernel, facts).message));
    if (facts.estimate) {
      printLines();
      printPeak();
      printCauses();
    }
    printSpills();
    printFrame();
  }

private:
  void heading(StringRef text) {
    out.changeColor(llvm::raw_ostream::SAVEDCOLOR, /*Bold=*/true) << clipped(text, pageWidth);
    out.resetColor() << "\n";
  }

  void section(StringRef title) {
    out << "\n";
    heading(title);
  }

  /// The first line starts with the label, and the others hang under its end.
  void paragraph(StringRef text, const std::string &label = "") {
    std::string line = label;
    for (const StringRef word : llvm::split(text, ' ')) {
      if (line.size() > label.size() && widthOf(line + printable(word)) >= pageWidth)
        out << std::exchange(line, std::string(label.size(), ' ')) << "\n";
      line += (line.size() > label.size() ? " " : "") + printable(word);
    }
    out << line << "\n";
  }

  void item(unsigned number, const Location &location, StringRef text) {
    paragraph((location.known() ? placeOf(location, kernel.location) + ": " : "") + text.str(),
              formatted("  {0,5}  ", number));
  }

  Strings columnOf(const TargetFacts &target) const {
    const Explanation steps = explanationOf(kernel, target);
    const Measurement *measured = target.measured ? &*target.measured : nullptr;
    const Estimate *estimate = target.estimate ? &*target.estimate : nullptr;
    const int registers = measured ? measured->registers : estimate->registers;
    const char *about = measured ? "" : "~";
    const auto step = [&](const std::optional<Explanation::Step> &to) {
      return to ? formatted("{0}% at {1} ({2}{3}{4})", to->percent, to->registers, about,
                            std::cmp_greater(to->registers, registers) ? "+" : "",
                            static_cast<int>(to->registers) - registers)
                : "-";
    };
    const auto uncapped = uncappedRegisters(target);
    const char *spillVerdict = estimate != nullptr && estimate->spill ? "likely" : "unlikely";
    return {kernel.labelOf(target),
            measured ? formatted("{0}{1}", registers,
                                 measured->stage == Stage::Final
                                     ? ""
                                     : formatted(" ({0})", nameOf(measured->stage)))
                     : "-",
            estimate
                ? formatted("{0} ({1}-{2})", estimate->registers, estimate->low, estimate->high)
                : "-",
            std::to_string(target.cap.registers),
            uncapped ? std::to_string(*uncapped) : "-",
            measured ? formatted("{0} / {1}", measured->spillStoreBytes, measured->spillLoadBytes)
                     : spillVerdict,
            formatted("{0}{1}", about, measured ? measured->stackBytes : estimate->stackBytes),
            measured ? std::to_string(measured->sharedBytes) : "-",
            formatted(steps.threads == 0 ? "at most {0}{1}%{2}" : "{0}{1}% at {2} threads", about,
                      steps.percent, steps.threads == 0 ? "" : std::to_string(steps.threads)),
            step(steps.stepUp),
            step(steps.stepDown)};
  }

  void printTargets(llvm::ArrayRef<TargetFacts> targets) {
    std::vector<Strings> rows{{""},
                              {"registers, measured"},
                              {"registers, estimated"},
                              {"cap"},
                              {"with the cap lifted"},
                              {"spill stores / loads"},
                              {"stack bytes"},
                              {"shared bytes"},
                              {"occupancy"},
                              {"  with fewer registers"},
                              {"  with more registers"}};
    for (const TargetFacts &target : targets)
      for (auto [row, cell] : llvm::zip(rows, columnOf(target)))
        row.push_back(cell);
    out << "\n";
    printTable(rows, "l" + std::string(targets.size(), 'r'), out);
  }

  void printLines() {
    constexpr unsigned barWidth = 16;
    constexpr size_t textWidth = pageWidth - barWidth - 14;
    std::vector<LinePressure> lines = facts.estimate->profile.lines;
    llvm::erase_if(lines, [&](const LinePressure &line) {
      return line.location.library && !kernel.location.library;
    });
    std::ranges::stable_partition(lines, [&](const LinePressure &line) {
      return line.location.file == kernel.location.file;
    });
    if (lines.empty())
      return;
    section(formatted("Estimated live registers on {0}, by line and through inlined calls",
                      kernel.labelOf(facts)));
    const unsigned most = std::max(
        std::ranges::max_element(lines, {}, &LinePressure::registers)->registers, barWidth);
    Location last = kernel.location;
    std::vector<StringRef> text = linesOf(report.sources.textOf(last.file));
    for (const LinePressure &line : lines) {
      if (line.location.file != last.file) {
        out << "  " << clipped(line.location.file, pageWidth - 2) << "\n";
        text = linesOf(report.sources.textOf(line.location.file));
      }
      last = line.location;
      const unsigned filled = llvm::divideCeil(line.registers * barWidth, most);
      out << formatted(
          "  {0,3} {1}{2} {3,4} {4} {5}\n", line.registers, std::string(filled, '#'),
          std::string(barWidth - filled, ' '), last.line,
          last.sameLine(facts.estimate->peak) ? '>' : '|',
          clipped(last.line <= text.size() ? text[last.line - 1].rtrim() : "", textWidth));
    }
  }

  void printPeak() {
    constexpr size_t mostNamed = 12;
    const llvm::ArrayRef<LiveVariable> live = facts.estimate->profile.live;
    if (live.empty())
      return;
    section(formatted("Estimated registers that are live at the peak ({0})",
                      placeOf(facts.estimate->peak, kernel.location)));
    for (const LiveVariable &variable : live.take_front(mostNamed))
      item(variable.registers, variable.location,
           variable.name.empty() ? "temporaries" : "'" + variable.name + "'");
    unsigned others = 0;
    for (const LiveVariable &variable : live.drop_front(std::min(live.size(), mostNamed)))
      others += variable.registers;
    if (others > 0)
      item(others, {}, counted(live.size() - mostNamed, "other"));
  }

  void printCauses() {
    constexpr size_t mostCauses = 8;
    const Estimate &estimate = *facts.estimate;
    section(formatted("Estimated shares of the {0} registers that it needs (one can count twice)",
                      estimate.demand));
    for (const auto &[kind, registers] : explanation.shares)
      out << formatted("  {0,5}  {1,3}%  {2}\n", registers,
                       std::min(100 * registers / estimate.demand, 100U), kind);
    if (facts.verdict() && !estimateExplains(facts))
      paragraph("ptxas took far more than these values account for, so they may not be the reason.",
                "  ");
    if (!estimate.causes.empty())
      section("The heaviest causes, in estimated registers");
    for (const Cause &cause : llvm::ArrayRef(estimate.causes).take_front(mostCauses))
      item(cause.registers, cause.location, describeCause(cause, estimate));
    if (!estimate.profile.routines.empty())
      section("Estimated registers that a routine adds while it runs");
    for (const Cause &routine : llvm::ArrayRef(estimate.profile.routines).take_front(mostCauses))
      item(routine.registers, routine.location,
           routine.subject +
               (routine.kind == CauseKind::OutOfLineCall ? ", which is not inlined" : ""));
  }

  void printSpills() {
    constexpr size_t mostLines = 12;
    if (facts.spillBytes() == 0)
      return;
    section("Spill stores and loads, as the cubin marks them");
    if (explanation.spills.empty())
      paragraph("This cubin has no marks; they come with CUDA 12.8.", "  ");
    for (const auto &[line, depth] : llvm::ArrayRef(explanation.spills).take_front(mostLines))
      item(line.instructions, line.location,
           formatted("{0}{1}", depth ? formatted("loop depth {0}: ", *depth) : "",
                     clipped(report.sources.lineAt(line.location).value_or("").trim(), 50)));
    if (explanation.spills.size() > mostLines)
      paragraph("and " + counted(explanation.spills.size() - mostLines, "other line"), "         ");
  }

  void printFrame() {
    if (!explanation.frame.empty())
      section(facts.verdict() ? "Bytes of the stack frame" : "Estimated bytes of the stack frame");
    for (const Explanation::FramePart &part : explanation.frame)
      item(part.bytes, part.location, part.description);
  }

  const Report &report;
  const Kernel &kernel;
  const TargetFacts &facts;
  Explanation explanation;
  llvm::raw_ostream &out;
};

} // namespace

void printExplainText(const Report &report, llvm::raw_ostream &out) {
  std::map<Location, std::vector<const Kernel *>> definitions;
  for (const Kernel &kernel : report.kernels)
    definitions[kernel.location].push_back(&kernel);
  llvm::ListSeparator gap("\n\n");
  for (const auto &kernels : llvm::make_second_range(definitions)) {
    const Kernel *worst = *std::ranges::max_element(
        kernels, {}, [](const Kernel *kernel) { return costOf(*kernel); });
    out << gap;
    Page(report, *worst, out).print(kernels.size());
  }
}

} // namespace cuspill
