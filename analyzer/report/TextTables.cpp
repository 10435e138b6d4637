#include "report/TextTables.h"

#include "report/Rows.h"
#include "report/Table.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <set>

namespace cuspill {
namespace {

constexpr size_t nameWidth = 44;

} // namespace

void printWorstKernels(llvm::ArrayRef<Kernel> kernels, llvm::raw_ostream &out) {
  constexpr size_t mostRows = 5;
  std::map<Target, std::vector<KernelRow>> byTarget;
  for (const Kernel &kernel : kernels)
    for (const TargetFacts &facts : kernel.targets)
      byTarget[facts.target].push_back({&kernel, &facts});
  for (auto &[target, rows] : byTarget) {
    std::ranges::stable_sort(rows, std::greater(), &KernelRow::cost);
    // Keep one row for each definition, or one template's instantiations could fill the table.
    std::set<Location> seen;
    if (rows.size() > mostRows)
      llvm::erase_if(
          rows, [&](const KernelRow &row) { return !seen.insert(row.kernel->location).second; });
    std::vector<Strings> table{{"kernel", "registers", "spill", "stack", "shared", "occupancy"}};
    for (const KernelRow &row : llvm::ArrayRef(rows).take_front(mostRows)) {
      table.push_back({shortened(row.kernel->id.name, nameWidth)});
      llvm::append_range(table.back(), row.cells());
    }
    out << formatted("Worst kernels on {0} with CUDA {1} (sizes in bytes):\n", target.label(),
                     target.release());
    printTable(table, "lrrrrl", out);
    out << "\n";
  }
}

void printChanges(const Diff &baseline, llvm::raw_ostream &out) {
  constexpr size_t mostRowsOfAKind = 15;
  if (baseline.changes.empty()) {
    const char *verdict =
        baseline.omitsAny() ? "No compared kernel differs from " : "No kernel differs from ";
    out << (baseline.omitsAny() && baseline.comparisons.empty() ? "No kernel was compared with "
                                                                : verdict)
        << printable(baseline.name) << ".\n";
    return;
  }
  const bool withToolkit = spanToolkits(baseline.changes);
  std::vector<Strings> table{
      {"", "kernel", "target", "registers", "spill", "stack", "shared", "occupancy"}};
  std::map<Change::Status, size_t> counts;
  for (const Change &change : baseline.changes)
    if (++counts[change.status] <= mostRowsOfAKind) {
      table.push_back(
          {nameOf(change.status).str(),
           shortened(change.kernel.name, nameWidth) +
               (change.formerName ? " (was " + shortened(*change.formerName, nameWidth) + ")" : ""),
           labelOf(change.target, withToolkit)});
      llvm::append_range(table.back(), cellsOf(change));
    }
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
