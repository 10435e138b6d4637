#include "report/SweepText.h"

#include "report/Rows.h"
#include "report/Table.h"

#include <llvm/Support/MathExtras.h>

namespace cuspill {
namespace {

constexpr unsigned barWidth = 12;

/// Any amount above zero gets at least one mark.
std::string bar(char mark, unsigned amount, unsigned most) {
  std::string marks(llvm::divideCeil(barWidth * amount, std::max(most, 1U)), mark);
  return marks;
}

Strings rowOf(const SweepPoint &point, unsigned mostAccesses) {
  const Outcome::Side &side = point.figures;
  const unsigned inLoops = side.spillsInLoops.value_or(0);
  const unsigned outside = side.spillAccesses.value_or(0) - inLoops;
  const auto ifKnown = [&](unsigned count) {
    return side.spillsInLoops ? std::to_string(count) : "?";
  };
  std::string occupancy =
      side.occupancy ? formatted("{0} at {1}", side.occupancy->spelling(), side.occupancy->threads)
                     : "-";
  if (side.occupancy && side.occupancy->blocks == 0)
    occupancy = formatted("cannot start {0}", side.occupancy->threads);
  return {point.unbeaten ? "*" : "",
          point.title() + (point.current ? " (now)" : ""),
          std::to_string(side.figures.registers),
          std::to_string(side.figures.spillStoreBytes),
          ifKnown(inLoops),
          ifKnown(outside),
          bar('#', inLoops, mostAccesses) + bar('+', outside, mostAccesses),
          occupancy,
          bar('=', side.occupancy ? side.occupancy->percent : 0, 100),
          std::to_string(side.largestBlock)};
}

} // namespace

void printSweeps(llvm::ArrayRef<Sweep> sweeps, llvm::raw_ostream &out) {
  const bool toolkits = llvm::any_of(sweeps, [&](const Sweep &sweep) {
    return sweep.target.toolkit != sweeps.front().target.toolkit;
  });
  for (const Sweep &sweep : sweeps) {
    out << printable(formatted("{0}:{1}: '{2}' on {3}\n", sweep.location.file, sweep.location.line,
                               sweep.kernel.uniqueLabel(), labelOf(sweep.target, toolkits)));
    unsigned most = 0;
    for (const SweepPoint &point : sweep.points)
      most = std::max(most, point.figures.spillAccesses.value_or(0));
    std::vector<Strings> rows{{"", "measured", "registers", "spill", "in loops", "outside", "",
                               "occupancy", "", "block"}};
    for (const SweepPoint &point : sweep.points)
      rows.push_back(rowOf(point, most));
    printTable(rows, "llrrrrlrlr", out);
    out << "\n";
  }
  if (!sweeps.empty())
    out << "* marks what nothing beats. A spill is in bytes; # draws its accesses in loops, and + "
           "the\n"
           "others. 'block' is the largest block that can start.\n";
}

} // namespace cuspill
