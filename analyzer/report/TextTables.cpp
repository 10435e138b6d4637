#include "report/TextTables.h"

#include "report/Rows.h"
#include "report/Table.h"
#include "report/WorstKernels.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <set>

namespace cuspill {
namespace {

/// A few bytes of stack outrank any register count, so the kernels with the most registers are
/// added if they would not be shown.
std::vector<const Kernel *> kernelsToShow(llvm::ArrayRef<Kernel> kernels) {
  constexpr size_t mostRows = 5;
  constexpr size_t mostAdded = 2;
  constexpr unsigned manyRegisters = 64; // With more, an SM holds fewer than 1,024 threads.
  std::vector<const Kernel *> rows = byCost(kernels);
  // Keep one row for each definition, or one template's instantiations could fill the table.
  std::set<std::pair<Location, std::string>> seen;
  if (rows.size() > mostRows)
    llvm::erase_if(rows, [&](const Kernel *kernel) {
      return !seen.emplace(kernel->location, kernel->location.known() ? "" : kernel->id.family)
                  .second;
    });
  if (rows.size() <= mostRows)
    return rows;
  const auto registersOf = [](const Kernel *kernel) { return costOf(*kernel).registers; };
  const auto rest = rows.begin() + mostRows;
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

/// A row for each figure that is not zero on every target.
void addFigureRows(const Kernel &kernel, const TargetColumns &columns,
                   std::vector<Strings> &table) {
  std::string label = kernel.id.uniqueLabel();
  std::vector<Strings> byTarget;
  for (const TargetFacts *facts : columns.of(kernel))
    byTarget.push_back(facts ? KernelRow{&kernel, facts}.namedCells()
                             : Strings(figureNames.size(), "-"));
  for (const auto [at, name] : llvm::enumerate(figureNames)) {
    Strings cells;
    for (const Strings &figures : byTarget)
      cells.push_back(figures[at]);
    if (llvm::all_of(cells, isBlank))
      continue;
    table.push_back({std::exchange(label, ""), name.str()});
    llvm::append_range(table.back(), cells);
  }
}

} // namespace

void printWorstKernels(llvm::ArrayRef<Kernel> kernels, llvm::raw_ostream &out) {
  const TargetColumns columns(kernels);
  if (columns.targets.empty())
    return;
  const Target &first = *columns.targets.begin();
  const bool isAlone = columns.targets.size() == 1;
  std::vector<Strings> table{{"kernel"}};
  if (isAlone) {
    llvm::append_range(table.front(), llvm::map_range(llvm::drop_end(figureNames, 2),
                                                      std::mem_fn(&StringRef::str)));
  } else {
    table.front().emplace_back();
    for (const Target &target : columns.targets)
      table.front().push_back(columns.titleOf(target));
  }
  for (const Kernel *kernel : kernelsToShow(kernels))
    if (isAlone) {
      table.push_back({kernel->id.uniqueLabel()});
      llvm::append_range(table.back(), KernelRow{kernel, &kernel->targets.front()}.cells());
    } else {
      addFigureRows(*kernel, columns, table);
    }
  out << formatted("Worst kernels{0}{1} (sizes in bytes):\n", isAlone ? " on " + first.label() : "",
                   columns.hasToolkits ? "" : " with CUDA " + first.release());
  printTable(table, isAlone ? "lrrrrl" : "ll" + std::string(columns.targets.size(), 'r'), out);
  out << "\n";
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
