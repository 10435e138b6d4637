// Formats kernels and baseline changes as table cells, for all the formats that have tables.
#pragma once

#include "model/Cost.h"
#include "model/Report.h"

namespace cuspill {

/// A kernel on one target, as a row of a table.
struct KernelRow {
  const Kernel *kernel;
  const TargetFacts *facts;

  /// Registers, spill, stack, shared memory and occupancy. Estimated values are marked as such.
  /// So are a spill in a loop, and with a plus, a stack that is unbounded.
  Strings cells() const;
  /// The same for a table that names each figure. What stands in for the occupancy gets a cell of
  /// its own: the largest block if no launch is known, and the word "estimated".
  Strings namedCells() const;
};

/// One figure, before and after a change.
struct Transition {
  enum class Kind : uint8_t { Unknown, OneSided, Unchanged, Changed };
  Kind kind = Kind::Unknown;
  /// "32 → 64" if it changed, else the one value or a dash.
  std::string text;
};

/// Registers, spill, stack, shared memory and occupancy.
std::vector<Transition> transitionsOf(const Change &change);
/// Their texts.
Strings cellsOf(const Change &change);

/// Whether a table of the changes must name each target's toolkit.
bool spanToolkits(llvm::ArrayRef<Change> changes);

std::string labelOf(const Target &target, bool withToolkit);

} // namespace cuspill
