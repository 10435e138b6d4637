// Orders a report's kernels for a table of the worst, in which the targets stand side by side.
#pragma once

#include "model/Kernel.h"

#include <set>

namespace cuspill {

/// The names of KernelRow::namedCells().
constexpr std::array<StringRef, 7> figureNames{"registers", "spill",         "stack",  "shared",
                                               "occupancy", "largest block", "figures"};

/// Whether one of those cells says nothing that is worth a line.
inline bool isBlank(StringRef cell) { return cell == "0" || cell == "-" || cell == "~0"; }

/// Those that cannot start come first, and then the worst, each by its worst target.
std::vector<const Kernel *> byCost(llvm::ArrayRef<Kernel> kernels);

struct TargetColumns {
  explicit TargetColumns(llvm::ArrayRef<Kernel> kernels);

  /// It names the toolkit only if there are several.
  std::string titleOf(const Target &target) const;
  size_t positionOf(const Target &target) const {
    return std::distance(targets.begin(), targets.find(target));
  }
  /// One for each column; null where the kernel is not built.
  std::vector<const TargetFacts *> of(const Kernel &kernel) const;

  std::set<Target> targets;
  bool hasToolkits = false;
};

} // namespace cuspill
