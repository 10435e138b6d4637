// Reads each kernel's resource usage from a cubin alone, with no ptxas log. Start at
// readCubinFigures().
#pragma once

#include "model/Measurement.h"
#include "model/Target.h"

#include <set>

namespace cuspill {

struct CubinKernel {
  std::string symbol;
  /// As ptxas prints them. Its spills include its callees', but no saves of registers around calls,
  /// which are not marked.
  ResourceUsage figures;
  unsigned markedSpills = 0;
  /// Zero if it has no bound.
  unsigned maxThreads = 0;
  /// The register cap that ptxas worked under.
  unsigned cap = 0;
  unsigned instructions = 0;
  /// The linker could not compute its stack, so the figure is only its own frame.
  bool unboundedStack = false;
  bool mayHaveDynamicShared = false;
  /// The counts of the setmaxnreg instructions that ptxas has kept.
  std::set<unsigned> budgets;
  /// The functions that it reaches and that have sections of their own.
  Strings callees;
  /// As in CodeSummary.
  std::string fingerprint;
};

struct CubinFigures {
  /// Its toolkit is only a release, such as 13.0.
  Target target;
  Stage stage = Stage::Final;
  bool hasLines = false;
  /// With line information, the PTX that it was assembled from. It has a zero byte after each line,
  /// and no .loc. It refers to the cubin's bytes.
  StringRef ptxLines;
  std::vector<CubinKernel> kernels;
};

Expected<CubinFigures> readCubinFigures(StringRef bytes, bool withFingerprints);

/// Whether the PTX has the cubin's instructions on the same lines.
bool isAssembledFrom(const CubinFigures &cubin, StringRef ptx);

} // namespace cuspill
