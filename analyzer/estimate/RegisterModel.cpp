#include "estimate/RegisterModel.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace cuspill {
namespace {

// docs/estimates.md says what these were fitted on.

/// The stack pointer, the registers that ptxas reserves, and a temporary.
constexpr unsigned fixedRegisters = 4;
/// With room to spare, ptxas keeps this much of what a tight schedule would recompute.
constexpr unsigned keptPercent = 85;
/// It also issues loads early, which costs a small kernel as much again.
constexpr unsigned mostHoistedRegisters = 8;

struct Spread {
  unsigned lowPercent;
  unsigned highPercent;
};
constexpr Spread useSpread{68, 135};
constexpr Spread demandSpread{80, 125};
/// A small kernel varies by a few registers, whatever its size.
constexpr unsigned leastSlack = 8;

unsigned percentOf(unsigned value, unsigned percent) {
  return llvm::divideNearest(value * percent, 100U);
}

} // namespace

Estimate predict(const Features &features, unsigned cap) {
  Estimate estimate;
  estimate.demand = features.tightRegisters + fixedRegisters;
  estimate.demandLow = percentOf(estimate.demand, demandSpread.lowPercent);
  estimate.demandHigh = percentOf(estimate.demand, demandSpread.highPercent);
  // A false warning is worse than a missed one, which the measurement will report anyway.
  estimate.spill = estimate.demandLow > cap;

  const unsigned eager = std::max(features.eagerRegisters, features.tightRegisters);
  const unsigned use = estimate.demand + percentOf(eager - features.tightRegisters, keptPercent) +
                       std::min(eager, mostHoistedRegisters);
  estimate.registers = std::min(use, cap);
  estimate.low = percentOf(estimate.registers, useSpread.lowPercent);
  estimate.high = std::min(std::max(percentOf(use, useSpread.highPercent), use + leastSlack), cap);

  const unsigned spilled = estimate.spill ? llvm::alignTo(4 * (estimate.demand - cap), 8) : 0;
  estimate.stackBytes = features.frameBytes + spilled;
  return estimate;
}

} // namespace cuspill
