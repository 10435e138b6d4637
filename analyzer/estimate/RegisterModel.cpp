#include "estimate/RegisterModel.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace cuspill {

Estimate predict(const Features &features, unsigned cap) {
  Estimate estimate;
  estimate.demand = features.tightRegisters + 4;
  estimate.registers = std::min(cap, estimate.demand);
  estimate.low = features.tightRegisters;
  estimate.high = features.eagerRegisters;
  estimate.spill = estimate.demand > cap;
  estimate.stackBytes = features.frameBytes;
  return estimate;
}

} // namespace cuspill
