// The single ordering that decides which kernel, or which of a kernel's targets, is worse.
#pragma once

#include "model/Kernel.h"

namespace cuspill {

/// A kernel's resource cost on one target. Costs compare lexicographically, and less is better.
struct Cost {
  /// The spill stores and loads that loops run. Zero if that is not known.
  unsigned spillsInLoops = 0;
  /// The spill stores in bytes. An estimate has no byte count, so its register demand stands in.
  unsigned spill = 0;
  /// Excludes the runtime frames, which do not come from the kernel's own code.
  unsigned stackBytes = 0;
  unsigned registers = 0;

  unsigned memoryBytes() const { return spill + stackBytes; }
  auto operator<=>(const Cost &) const = default;
};

/// Uses the measurement if there is one, and otherwise the estimate.
Cost costOf(const TargetFacts &facts);
/// Returns the first target if several have the highest cost.
const TargetFacts &worstTarget(const Kernel &kernel);
/// The kernel's cost on its worst target.
Cost costOf(const Kernel &kernel);

} // namespace cuspill
