// The thresholds, tolerances and budget that the checks apply to a kernel.
#pragma once

#include <optional>

namespace cuspill {

/// The values at which the checks start to report. docs/configuration.md describes each.
struct Thresholds {
  unsigned spillBytes = 1;
  unsigned localBytes = 1;
  /// A kernel that uses more registers than this is reported even if it does not spill.
  unsigned registers = 255;
  unsigned causePercent = 25;
  unsigned cliffRegisters = 4;
  unsigned growthPercent = 50;
  /// A spill is reported only if it is in this many nested loops, or if its loops are not known.
  unsigned spillLoopDepth = 0;
  /// A stack frame of this size reserves enough GPU memory to be reported.
  unsigned stackBytes = 8192;
};

/// How much worse than its baseline a kernel may get.
struct Tolerances {
  unsigned spillBytes = 0;
  unsigned stackBytes = 0;
  /// Percentage points.
  unsigned occupancy = 0;
  /// Whether a regression only warns if the baseline has another toolkit or other flags.
  bool mismatch = true;
};

/// What a kernel may use at most, whatever its baseline.
struct Budget {
  std::optional<unsigned> registers;
  std::optional<unsigned> spillBytes;
  std::optional<unsigned> stackBytes;
  std::optional<unsigned> sharedBytes;
  /// The minimum occupancy, in percent.
  std::optional<unsigned> occupancy;
};

/// The configuration as it applies to one kernel.
struct Policy {
  Thresholds thresholds;
  Tolerances tolerances;
  Budget budget;
};

} // namespace cuspill
