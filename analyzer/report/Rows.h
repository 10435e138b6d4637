#pragma once

#include "model/Report.h"

namespace cuspill {

/// A kernel on one target, as a row of a table.
struct KernelRow {
  const Kernel *kernel;
  const TargetFacts *facts;

  /// Its spill, then its stack, then its registers.
  std::tuple<unsigned, unsigned, unsigned> badness() const;
  /// Registers, spill, stack, shared memory and occupancy. An estimate says that it is one.
  Strings cells() const;
};

/// The same five cells, each before → after.
Strings cellsOf(const Change &change);

/// Whether a table of the changes must name each target's toolkit.
bool spanToolkits(llvm::ArrayRef<Change> changes);

std::string labelOf(const Target &target, bool withToolkit);

} // namespace cuspill
