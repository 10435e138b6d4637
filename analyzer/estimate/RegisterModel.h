#pragma once

#include "model/Estimate.h"

namespace cuspill {

/// What the IR says of a kernel.
struct Features {
  /// The peak pressure under each schedule.
  unsigned tightRegisters = 0;
  unsigned eagerRegisters = 0;
  unsigned frameBytes = 0;
};

/// The figures of an estimate: what ptxas is expected to make of those features under the cap.
Estimate predict(const Features &features, unsigned cap);

} // namespace cuspill
