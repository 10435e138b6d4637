#include "checks/SpillWording.h"
#include "checks/WarningWording.h"
#include "model/Cost.h"
#include "report/EditorText.h"
#include "report/ExplainTable.h"
#include "report/Explanation.h"
#include "report/ReviewLocation.h"
#include "report/SassListing.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

/// The most items of each list.
struct Lengths {
  size_t values;
  size_t sites;
  size_t frameParts;
  size_t lines;
  size_t live;
  size_t causes;
};
/// These keep a page within a screen.
constexpr Lengths brief{
    .values = 5, .sites = 3, .frameParts = 3, .lines = 8, .live = 3, .causes = 2};
constexpr Lengths unlimited{SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX};

class KernelPage {
public:
  KernelPage(const Page &page, bool all)
      : page(page), kernel(page.kernel), facts(page.facts), code(facts.machineCode()),
        explanation(explanationOf(kernel, facts)), all(all), most(all ? unlimited : brief) {}

  void print(size_t instantiations) const {
    page.heading(formatted("{0}: {1}", placeOf(kernel.location), kernel.id.shortLabel()));
    if (kernel.launcher.known())
      page.paragraph(formatted("It runs in the kernel '{0}' ({1}).",
                               unqualifiedName(kernel.id.name),
                               placeOf(kernel.launcher, kernel.location)));
    if (instantiations > 1)
      page.paragraph(
          formatted("The worst of {0} instantiations; --kernel names another.", instantiations));
    printAnswer();
    printSpilled();
    printSites();
    printFrame();
    printLines();
    printLive();
    printCauses();
    if (all) {
      printRoutines();
      printTargetTables(page);
    } else {
      page.out << "\n";
      for (const std::string &label : kernelLabels(&kernel))
        page.paragraph(label);
    }
    if (code != nullptr && !code->listing.empty())
      printSassListing(page, code->listing);
  }

private:
  std::string target() const { return kernel.labelOf(facts); }
  /// The measured causes and live values take the place of the estimated ones.
  bool measuresLiveness() const { return code != nullptr && !code->lines.empty(); }

  void printAnswer() const {
    if (const Spills *spills = facts.spills())
      page.paragraph(formatted("It spills {0} bytes per thread on {1}, {2}.", facts.spillBytes(),
                               target(), describeLoops(*spills, kernel.location)));
    else if (facts.verdict() != nullptr && facts.spillBytes() > 0)
      page.paragraph(
          formatted("It spills {0} bytes per thread on {1}.", facts.spillBytes(), target()));
    else if (facts.verdict() != nullptr)
      page.paragraph(formatted(
          "It uses {0} on {1}, and {2}.", counted(facts.measured->registers, "register"), target(),
          facts.measured->spillsUnknown ? "its cubin does not record whether it spills"
                                        : "does not spill"));
    else if (facts.estimate && facts.estimate->method == EstimateMethod::Assembled)
      page.paragraph(formatted(
          "It is estimated to use {0} on {1}, and {2}.", estimatedUseOf(facts), target(),
          facts.estimate->spill
              ? formatted("to spill about {0} bytes per thread", facts.estimate->spillBytes)
              : "not to spill"));
    else if (facts.estimate)
      page.paragraph(formatted("It is estimated to need {0} on {1}, so a spill is {2}.",
                               demandOf(facts), target(),
                               facts.estimate->spill ? "likely" : "unlikely"));
    const Note cap = capNote(kernel, facts);
    const bool elsewhere = facts.bindingCap().origin >= RegisterCap::Origin::SetMaxNReg;
    page.paragraph(formatted("On {0}, {1}{2}.", target(),
                             elsewhere ? "at " + placeOf(cap.location, kernel.location) + ", " : "",
                             cap.message));
    if (facts.verdict() == nullptr)
      return;
    const auto at = [&](const Location &location) {
      return location.known() ? " (" + placeOf(location, kernel.location) + ")" : "";
    };
    for (const CompilerWarning &warning : facts.measured->warnings)
      page.paragraph(describeWarning(warning, kernel) + at(warning.location) + ".");
    for (const UnboundedStack &stack : facts.measured->unbounded)
      page.paragraph(formatted("Its stack is unbounded: {0}{1}.", describeUnbounded(stack),
                               stack.locations.empty() ? "" : at(stack.locations.front())));
  }

  void printSpilled() const {
    const Spills *spills = facts.spills();
    if (spills == nullptr)
      return;
    page.section("What is spilled, in bytes stored");
    for (const SpilledValue &value : llvm::ArrayRef(spills->values).take_front(most.values)) {
      const std::string traffic = describeTraffic(value, kernel.location);
      page.item(value.bytes, value.location,
                describeValue(value) + (traffic.empty() ? "" : ", " + traffic));
    }
    page.omitted(spills->values.size(), most.values, "value");
  }

  void printSites() const {
    constexpr size_t textWidth = 50;
    if (facts.verdict() == nullptr || facts.spillBytes() == 0)
      return;
    page.section("Where it is stored and reloaded, in instructions");
    if (explanation.spills.empty())
      page.paragraph(facts.measured->fromBinary
                         ? "The cubin has no lines for it; build with -lineinfo."
                         : "The cubin does not tell; its spill marks come with CUDA 12.8.",
                     "  ");
    for (const auto &[line, depth] : llvm::ArrayRef(explanation.spills).take_front(most.sites)) {
      const std::string loop =
          depth == 0U ? "in no loop: " : formatted("loop depth {0}: ", depth.value_or(0));
      page.item(line.instructions, line.location,
                (depth ? loop : "") + page.sourceAt(line.location, textWidth));
    }
    page.omitted(explanation.spills.size(), most.sites, "line");
  }

  void printFrame() const {
    const llvm::ArrayRef parts = explanation.frame;
    if (parts.empty() || (!all && parts.size() == 1 && facts.spillBytes() > 0))
      return;
    page.section(facts.verdict() ? "Bytes of the stack frame"
                                 : "Estimated bytes of the stack frame");
    for (const Explanation::FramePart &part : parts.take_front(most.frameParts))
      page.item(part.bytes, part.location, part.description);
    page.omitted(parts.size(), most.frameParts, "part");
  }

  /// Those of the kernel's own file first. If they are too many, the ones with the most live.
  std::vector<LiveOnLine> linesToShow() const {
    std::vector<LiveOnLine> lines;
    if (measuresLiveness())
      lines = code->lines;
    else if (facts.estimate)
      for (const LinePressure &line : facts.estimate->profile.lines)
        lines.push_back({line.location, line.registers, 0, line.loopDepth});
    llvm::erase_if(lines, [&](const LiveOnLine &line) {
      return (line.location.library && !kernel.location.library) || (!all && line.registers == 0);
    });
    // A branch under setmaxnreg can be at its limit with far fewer registers than another.
    const auto rank = [&](const LiveOnLine &line) {
      return std::tuple(line.location.sameLine(peak()), line.slots > 0, line.registers + line.slots,
                        line.loopDepth);
    };
    std::ranges::stable_sort(lines, std::greater(), rank);
    lines.resize(std::min(lines.size(), most.lines));
    std::ranges::sort(lines, {}, [&](const LiveOnLine &line) {
      return std::pair(line.location.file != kernel.location.file, line.location);
    });
    return lines;
  }

  Location peak() const {
    return measuresLiveness() ? code->peak : facts.estimate.value_or(Estimate{}).peak;
  }

  void printLines() const {
    constexpr unsigned barWidth = 16;
    constexpr size_t textWidth = Page::width - barWidth - 19;
    const std::vector<LiveOnLine> lines = linesToShow();
    if (lines.empty())
      return;
    page.section(formatted("{0} live registers{1} on {2}, {3}",
                           measuresLiveness() ? "Measured" : "Estimated",
                           facts.spills() ? " + spill slots" : "", target(),
                           all ? "by line and through inlined calls" : "on the fullest lines"));
    unsigned fullest = barWidth;
    for (const LiveOnLine &line : lines)
      fullest = std::max(fullest, line.registers + line.slots);
    std::string file = kernel.location.file;
    for (const LiveOnLine &line : lines) {
      if (std::exchange(file, line.location.file) != line.location.file)
        page.out << "  " << clipped(file, Page::width - 2) << "\n";
      std::string bar(llvm::divideCeil(line.registers * barWidth, fullest), '#');
      bar.resize(llvm::divideCeil((line.registers + line.slots) * barWidth, fullest), '+');
      const StringRef text = page.report.sources.lineAt(line.location).value_or("");
      page.out << formatted("  {0,3} {1,-4} {2,-16} {3,4} {4} {5}\n", line.registers,
                            line.slots == 0 ? "" : formatted("+{0}", line.slots), bar,
                            line.location.line, line.location.sameLine(peak()) ? '>' : '|',
                            clipped(all ? text.rtrim() : text.trim(), textWidth));
    }
  }

  void printLive() const {
    std::vector<LiveValueGroup> live;
    if (measuresLiveness())
      live = code->live;
    else if (facts.estimate)
      for (const LiveVariable &variable : facts.estimate->profile.live)
        live.push_back({{variable.name, variable.location,
                         variable.name.empty() ? ValueRole::Temporary : ValueRole::Variable},
                        variable.registers});
    if (live.empty())
      return;
    page.section(formatted("{0} registers that are live at the peak ({1})",
                           measuresLiveness() ? "Measured" : "Estimated",
                           placeOf(peak(), kernel.location)));
    unsigned others = 0;
    for (const auto [at, value] : llvm::enumerate(live))
      if (at >= most.live)
        others += value.registers;
      else
        page.item(value.registers, value.location,
                  value.role == ValueRole::Temporary ? "temporaries" : describeValue(value));
    if (others > 0)
      page.item(others, {}, counted(live.size() - most.live, "other"));
  }

  void printCauses() const {
    const auto found = facts.peakCauses();
    if (!found)
      return;
    const StringRef evidence = found->evidence == Evidence::Measured ? "Measured" : "Estimated";
    if (all && found->demand > 0) {
      page.section(formatted("{0} shares of the {1} registers that it needs (one can count twice)",
                             evidence, found->demand));
      for (const auto &[kind, registers] : explanation.shares)
        page.out << formatted(
            "  {0,5}  {1,3}%  {2}\n", registers, std::min(100 * registers / found->demand, 100U),
            llvm::is_contained(causeKindNames, kind) ? kind.str() : kind.str() + " (estimated)");
    }
    // The arrays are among the live values above.
    std::vector<Cause> causes = found->causes;
    llvm::erase_if(causes, [&](const Cause &cause) {
      return !all && (cause.kind == CauseKind::LocalArray || !isNoteworthy(cause, facts));
    });
    if (!causes.empty())
      page.section(formatted("The heaviest causes, in {0} registers", evidence.lower()));
    for (const Cause &cause : llvm::ArrayRef(causes).take_front(most.causes))
      page.item(cause.registers, cause.location, describeCause(cause, *found));
    if (facts.verdict() && !causesExplain(facts))
      page.paragraph("ptxas took far more than these values account for, so they may not be the "
                     "reason.",
                     "  ");
  }

  void printRoutines() const {
    if (!facts.estimate || facts.estimate->profile.routines.empty())
      return;
    page.section("Estimated registers that a routine adds while it runs");
    for (const Cause &routine : facts.estimate->profile.routines)
      page.item(routine.registers, routine.location,
                routine.subject +
                    (routine.kind == CauseKind::OutOfLineCall ? ", which is not inlined" : ""));
  }

  const Page &page;
  const Kernel &kernel;
  const TargetFacts &facts;
  const MachineCode *code;
  Explanation explanation;
  bool all;
  Lengths most;
};

void printPages(const Report &report, llvm::raw_ostream &out, bool all) {
  const auto costOfKernel = [](const Kernel *kernel) { return costOf(*kernel); };
  std::map<Location, std::vector<const Kernel *>> definitions;
  for (const Kernel &kernel : report.kernels)
    definitions[kernel.location].push_back(&kernel);
  std::vector<const Kernel *> worst;
  for (const auto &kernels : llvm::make_second_range(definitions))
    worst.push_back(*std::ranges::max_element(kernels, {}, costOfKernel));
  std::ranges::stable_sort(worst, std::greater(), costOfKernel);
  llvm::ListSeparator gap("\n\n");
  for (const Kernel *kernel : worst) {
    out << gap;
    const Page page{report, *kernel, worstTarget(*kernel), out};
    KernelPage(page, all).print(definitions[kernel->location].size());
  }
}

} // namespace

void printExplainText(const Report &report, llvm::raw_ostream &out) {
  printPages(report, out, /*all=*/false);
  if (!report.kernels.empty())
    out << "--all shows the rest, and --sass the machine code.\n";
}

void printFullExplainText(const Report &report, llvm::raw_ostream &out) {
  printPages(report, out, /*all=*/true);
}

} // namespace cuspill
