#include "report/TextTables.h"

#include "report/Rows.h"
#include "report/Table.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <set>

namespace cuspill {
namespace {

/// Takes the rows with the worst first. A few bytes of stack outrank any register count, so the
/// kernels with the most registers are added if they would not be shown.
std::vector<KernelRow> rowsToShow(std::vector<KernelRow> rows, size_t mostRows) {
  constexpr size_t mostAdded = 2;
  constexpr unsigned manyRegisters = 64; // With more, an SM holds fewer than 1,024 threads.
  if (rows.size() <= mostRows)
    return rows;
  const auto registersOf = [](const KernelRow &row) { return row.cost().registers; };
  const auto rest = rows.begin() + static_cast<ptrdiff_t>(mostRows);
  std::ranges::stable_sort(rest, rows.end(), std::greater(), registersOf);
  // A kernel is added only if it has more registers than one that is shown.
  const unsigned least = std::max(
      manyRegisters, registersOf(*std::ranges::min_element(rows.begin(), rest, {}, registersOf)));
  size_t count = mostRows;
  while (count < std::min(rows.size(), mostRows + mostAdded) && registersOf(rows[count]) > least)
    ++count;
  rows.resize(count);
  return rows;
}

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
    std::set<std::pair<Location, std::string>> seen;
    if (rows.size() > mostRows)
      llvm::erase_if(rows, [&](const KernelRow &row) {
        const Kernel &kernel = *row.kernel;
        return !seen.emplace(kernel.location, kernel.location.known() ? "" : kernel.id.family)
                    .second;
      });
    std::vector<Strings> table{{"kernel", "registers", "spill", "stack", "shared", "occupancy"}};
    for (const KernelRow &row : rowsToShow(std::move(rows), mostRows)) {
      table.push_back({row.kernel->id.uniqueLabel()});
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
      table.push_back({nameOf(change.status).str(),
                       change.kernel.uniqueLabel() +
                           (change.formerLabel.empty() ? "" : " (was " + change.formerLabel + ")"),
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
