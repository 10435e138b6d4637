#include "report/TextTables.h"

#include "report/Table.h"
#include "target/Occupancy.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <set>

namespace cuspill {
namespace {

constexpr size_t nameWidth = 44;

struct Row {
  const Kernel *kernel;
  const TargetFacts *facts;

  auto badness() const {
    if (facts->measured)
      return std::tuple(facts->spillBytes(),
                        facts->measured->stackBytes - facts->runtimeFrameBytes(),
                        facts->measured->registers);
    const Estimate estimate = facts->estimate.value_or(Estimate{});
    return std::tuple(estimate.spill ? estimate.demand : 0, estimate.stackBytes,
                      estimate.registers);
  }

  Strings cells() const {
    const std::string name = shortened(kernel->id.name, nameWidth);
    if (!facts->measured) {
      const Estimate estimate = facts->estimate.value_or(Estimate{});
      return {name,
              formatted("~{0} ({1}-{2})", estimate.registers, estimate.low, estimate.high),
              estimate.spill ? "likely" : "-",
              formatted("~{0}", estimate.stackBytes),
              "-",
              "estimated"};
    }
    const Measurement &measured = *facts->measured;
    const auto occupancy = lowestOccupancy(*kernel, *facts);
    std::string launch = formatted("blocks up to {0}", largestBlock(*facts, measured));
    if (occupancy)
      launch = occupancy->blocks == 0
                   ? formatted("cannot start {0} threads", occupancy->threads)
                   : formatted("{0}% at {1} threads", occupancy->percent, occupancy->threads);
    if (measured.stage != Stage::Final)
      launch += formatted(" ({0})", nameOf(measured.stage));
    return {name,
            std::to_string(measured.registers),
            std::to_string(measured.spillStoreBytes),
            std::to_string(measured.stackBytes),
            std::to_string(measured.sharedBytes),
            launch};
  }
};

template <class Get> std::string transition(const Change &change, Get get) {
  const std::string before = change.before ? get(*change.before) : "";
  const std::string after = change.after ? get(*change.after) : "";
  if (before.empty() || after.empty() || before == after)
    return after.empty() ? (before.empty() ? "-" : before) : after;
  return before + " → " + after;
}

Strings cellsOf(const Change &change, bool withToolkit) {
  const auto figure = [&](auto member) {
    return transition(
        change, [&](const Change::Side &side) { return std::to_string(side.figures.*member); });
  };
  return {nameOf(change.status).str(),
          shortened(change.kernel, nameWidth),
          change.target.label() + (withToolkit ? ", CUDA " + change.target.release() : ""),
          figure(&Figures::registers),
          figure(&Figures::spillStoreBytes),
          figure(&Figures::stackBytes),
          figure(&Figures::sharedBytes),
          transition(change, [](const Change::Side &side) {
            return side.occupancy ? formatted("{0}%", side.occupancy->percent) : "";
          })};
}

} // namespace

void printWorstKernels(llvm::ArrayRef<Kernel> kernels, llvm::raw_ostream &out) {
  constexpr size_t mostRows = 5;
  std::map<Target, std::vector<Row>> byTarget;
  for (const Kernel &kernel : kernels)
    for (const TargetFacts &facts : kernel.targets)
      byTarget[facts.target].push_back({&kernel, &facts});
  for (auto &[target, rows] : byTarget) {
    std::ranges::stable_sort(rows, std::greater(), &Row::badness);
    // In a large project one template would fill the table.
    std::set<Location> seen;
    if (rows.size() > mostRows)
      llvm::erase_if(rows,
                     [&](const Row &row) { return !seen.insert(row.kernel->location).second; });
    std::vector<Strings> table{{"kernel", "registers", "spill", "stack", "shared", "occupancy"}};
    for (const Row &row : llvm::ArrayRef(rows).take_front(mostRows))
      table.push_back(row.cells());
    out << formatted("Worst kernels on {0} with CUDA {1} (sizes in bytes):\n", target.label(),
                     target.release());
    printTable(table, "lrrrrl", out);
    out << "\n";
  }
}

void printChanges(const BaselineSummary &baseline, llvm::raw_ostream &out) {
  constexpr size_t mostRowsOfAKind = 15;
  if (baseline.changes.empty()) {
    out << "No kernel differs from " << printable(baseline.name) << ".\n";
    return;
  }
  const bool withToolkit = llvm::any_of(baseline.changes, [&](const Change &change) {
    return change.target.release() != baseline.changes.front().target.release();
  });
  std::vector<Strings> table{
      {"", "kernel", "target", "registers", "spill", "stack", "shared", "occupancy"}};
  std::map<Change::Status, size_t> counts;
  for (const Change &change : baseline.changes)
    if (++counts[change.status] <= mostRowsOfAKind)
      table.push_back(cellsOf(change, withToolkit));
  out << "Changes since " << printable(baseline.name) << " (sizes in bytes):\n";
  printTable(table, "lllrrrrr", out);
  Strings more;
  for (const auto [status, count] : counts)
    if (count > mostRowsOfAKind)
      more.push_back(formatted("{0} more {1}", count - mostRowsOfAKind, nameOf(status)));
  if (!more.empty())
    out << "  and " << llvm::join(more, ", ") << "; --format json has them all\n";
  out << "\n";
}

} // namespace cuspill
