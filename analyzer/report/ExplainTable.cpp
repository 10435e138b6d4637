#include "report/ExplainTable.h"

#include "gpu/Architecture.h"
#include "report/Explanation.h"
#include "report/Table.h"

namespace cuspill {
namespace {

std::string spillCellOf(const ResourceUsage &figures) {
  return figures.spillsUnknown
             ? "?"
             : formatted("{0} / {1}", figures.spillStoreBytes, figures.spillLoadBytes);
}

std::string occupancyCell(const TargetFacts &target, const Explanation &steps) {
  if (!hasKnownLimits(target.target.arch))
    return "-";
  const char *atMost = steps.upperBound ? "≤" : "";
  const char *mark = target.measured ? atMost : "~";
  return steps.threads == 0
             ? formatted("at most {0}{1}%", mark, steps.percent)
             : formatted("{0}{1}% at {2} threads", mark, steps.percent, steps.threads);
}

Strings columnOf(const Kernel &kernel, const TargetFacts &target) {
  const Explanation steps = explanationOf(kernel, target);
  const Measurement *measured = target.measured ? &*target.measured : nullptr;
  const Estimate *estimate = target.estimate ? &*target.estimate : nullptr;
  const int registers = measured ? measured->registers : estimate->registers;
  const char *about = measured ? "" : "~";
  const char *atMost = steps.upperBound ? "≤" : "";
  const auto step = [&](const std::optional<Explanation::Step> &to) {
    return to ? formatted("{0}{1}% at {2} ({3}{4}{5})", atMost, to->percent, to->registers, about,
                          std::cmp_greater(to->registers, registers) ? "+" : "",
                          static_cast<int>(to->registers) - registers)
              : "-";
  };
  const Spills *spills = target.spills();
  const auto uncapped = uncappedRegisters(target);
  const char *spillVerdict = estimate != nullptr && estimate->spill ? "likely" : "unlikely";
  return {kernel.labelOf(target),
          measured ? formatted("{0}{1}", registers,
                               measured->stage == Stage::Final
                                   ? ""
                                   : formatted(" ({0})", nameOf(measured->stage)))
                   : "-",
          estimate ? formatted("{0} ({1}-{2})", estimate->registers, estimate->low, estimate->high)
                   : "-",
          std::to_string(target.cap.registers),
          uncapped ? std::to_string(*uncapped) : "-",
          measured ? spillCellOf(*measured) : spillVerdict,
          spills ? formatted("{0} of {1}", spills->inLoops, spills->instructions) : "-",
          formatted("{0}{1}", about, measured ? measured->stackBytes : estimate->stackBytes),
          measured ? std::to_string(measured->sharedBytes) : "-",
          occupancyCell(target, steps),
          step(steps.stepUp),
          step(steps.stepDown)};
}

void printTargets(const Page &page, llvm::ArrayRef<TargetFacts> targets) {
  std::vector<Strings> rows{{""},
                            {"registers, measured"},
                            {"registers, estimated"},
                            {"cap"},
                            {"with the cap lifted"},
                            {"spill stores / loads"},
                            {"  accesses in loops"},
                            {"stack bytes"},
                            {"shared bytes"},
                            {"occupancy"},
                            {"  with fewer registers"},
                            {"  with more registers"}};
  for (const TargetFacts &target : targets)
    for (auto [row, cell] : llvm::zip(rows, columnOf(page.kernel, target)))
      row.push_back(cell);
  page.out << "\n";
  printTable(rows, "l" + std::string(targets.size(), 'r'), page.out);
}

} // namespace

void printTargetTables(const Page &page) {
  constexpr size_t mostColumns = 3;
  for (llvm::ArrayRef<TargetFacts> rest = page.kernel.targets; !rest.empty();
       rest = rest.drop_front(std::min(rest.size(), mostColumns)))
    printTargets(page, rest.take_front(mostColumns));
}

} // namespace cuspill
