// The one order in which kernels, and a kernel's targets, are called worse or better.
#pragma once

#include "model/Kernel.h"

namespace cuspill {

/// What a kernel pays on one target. Less is better, member by member.
struct Cost {
  /// The spill stores in bytes. An estimate has no byte count, so its register demand stands in.
  unsigned spill = 0;
  /// Without the runtime frames, which say nothing of the kernel's own code.
  unsigned stackBytes = 0;
  unsigned registers = 0;

  unsigned memoryBytes() const { return spill + stackBytes; }
  auto operator<=>(const Cost &) const = default;
};

/// By the measurement if there is one, else by the estimate.
Cost costOf(const TargetFacts &facts);
/// Of equal targets, the first.
const TargetFacts &worstTarget(const Kernel &kernel);
/// On its worst target.
Cost costOf(const Kernel &kernel);

} // namespace cuspill
