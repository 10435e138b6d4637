#include "pressure/RegisterModel.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <cmath>

namespace cuspill {
namespace {

/// The stack pointer, the registers that ptxas reserves, and a temporary.
constexpr unsigned fixedRegisters = 4;

unsigned scaled(unsigned registers, double factor) { return std::lround(registers * factor); }

unsigned demandOf(const Features &features) { return features[Feature::Tight] + fixedRegisters; }

/// A spill is predicted above odds of three to two. A false warning costs more than a missed spill,
/// which the measurement finds anyway.
constexpr double likelyLogOdds = 0.4;

/// Whether the pressure is above 95% of the cap even in the schedule that needs the fewest
/// registers.
bool fillsCap(const Features &features) {
  return 20 * (features[Feature::TightLate] + fixedRegisters) > 19 * features[Feature::Cap];
}

void setRange(Estimate &estimate, unsigned low, unsigned high, unsigned cap) {
  estimate.registers =
      std::clamp(estimate.registers, fixedRegisters, std::max(cap, fixedRegisters));
  estimate.low = std::min(low, estimate.registers);
  estimate.high = std::max(std::min(high, cap), estimate.registers);
}

void setSpill(Estimate &estimate, bool spill, const Features &features) {
  const unsigned cap = features[Feature::Cap];
  estimate.spill = spill;
  estimate.demandHigh = std::max(estimate.demandHigh, spill ? cap + 1 : 0);
  estimate.stackBytes =
      features[Feature::FrameBytes] +
      (spill ? llvm::alignTo(4 * (std::max(estimate.demand, cap + 1) - cap), 8) : 0);
}

} // namespace

unsigned Tree::leafFor(llvm::ArrayRef<unsigned> values) const {
  unsigned at = 0;
  while (at < nodes)
    at = 2 * at + (values[inputs[at]] > thresholds[at] ? 2 : 1);
  return at - nodes;
}

double valueOf(llvm::ArrayRef<Tree> forest, llvm::ArrayRef<unsigned> inputs) {
  int sum = 0;
  for (const Tree &tree : forest)
    sum += tree.leaves[tree.leafFor(inputs)];
  return sum * Tree::unit;
}

const Model &fittedModel() {
#include "pressure/Coefficients.inc"
  static const Model model{{std::begin(use), std::end(use)},
                           {std::begin(spread), std::end(spread)},
                           {std::begin(spill), std::end(spill)}};
  return model;
}

unsigned expectedRegisters(const Features &features) {
  using enum Feature;
  // ptxas hoists loads when registers are free, and spends at most this many on that.
  constexpr unsigned maxHoisted = 24;
  // A kernel that calls printf or assert follows the call ABI, which takes at least this many.
  constexpr unsigned minForCalls = 24;
  const unsigned hoisted =
      std::min(std::max(features[EagerEarly], features[Eager]) - features[Eager], maxHoisted);
  const unsigned uncapped =
      (features[EagerLate] + features[Eager] + hoisted) / 2 + features[Selected];
  const unsigned minimum = features[ExternalCalls] > 0 ? minForCalls : 0;
  return std::min(std::max(uncapped + fixedRegisters + std::min(uncapped, 6U), minimum),
                  features[Cap]);
}

std::vector<unsigned> inputsOf(const Features &features) {
  using enum Feature;
  std::vector<unsigned> inputs = features.values;
  inputs.push_back(expectedRegisters(features));
  for (const Feature pressure : {Tight, TightLate, TightAcrossBlocks, Recomputing, Eager, EagerLate,
                                 EagerAcrossBlocks, EagerEarly})
    for (const unsigned whole : {features[Cap], expectedRegisters(features)})
      inputs.push_back(100 * (features[pressure] + fixedRegisters) / std::max(whole, 1U));
  return inputs;
}

Estimate predict(const Features &features, const Model &model) {
  const std::vector<unsigned> inputs = inputsOf(features);
  const unsigned demand = demandOf(features);
  Estimate estimate{
      .registers = scaled(expectedRegisters(features), std::exp(valueOf(model.use, inputs))),
      .demand = demand,
      .demandLow = std::min(scaled(demand, 0.8), features[Feature::TightLate] + fixedRegisters),
      .demandHigh = scaled(demand, 1.25),
      .features = features.values};
  const unsigned middle = std::min(estimate.registers, features[Feature::Cap]);
  const double spread = std::exp(std::abs(valueOf(model.spread, inputs)));
  // ptxas's register counts are mostly even, so the range is narrowed to even numbers.
  setRange(estimate, llvm::alignTo(scaled(middle, 1 / spread), 2),
           llvm::alignDown(scaled(middle, spread), 2), features[Feature::Cap]);
  setSpill(estimate, fillsCap(features) || valueOf(model.spill, inputs) > likelyLogOdds, features);
  if (estimate.spill)
    estimate.registers = estimate.high = features[Feature::Cap];
  return estimate;
}

Estimate underBudget(Estimate kernel, unsigned pressure, const RegisterBudget &budget) {
  const Features features{kernel.features};
  kernel.budget = budget;
  kernel.registers = kernel.low = kernel.high = features[Feature::Cap];
  kernel.demand = pressure + fixedRegisters;
  kernel.demandLow = scaled(kernel.demand, 0.8);
  kernel.demandHigh = scaled(kernel.demand, 1.25);
  kernel.spill = kernel.demand > budget.registers;
  kernel.stackBytes = features[Feature::FrameBytes] +
                      (kernel.spill ? llvm::alignTo(4 * (kernel.demand - budget.registers), 8) : 0);
  return kernel;
}

Estimate anchored(Estimate now, const Anchor &last) {
  const Features features{now.features};
  const Features earlier{last.features};
  if (features[Feature::Cap] != earlier[Feature::Cap] || now.budget.registers != 0)
    return now;
  const Estimate before = predict(earlier);
  const int change = static_cast<int>(now.registers - before.registers);
  const unsigned slack =
      now.features == last.features ? 0 : std::abs(change) / 2 + std::max(last.registers / 6, 4U);
  now.anchor = last.registers;
  now.registers = std::max(static_cast<int>(last.registers) + change, 0);
  setRange(now, now.registers - std::min(now.registers, slack), now.registers + slack,
           features[Feature::Cap]);
  setSpill(now,
           last.spill ? now.spill || now.demand >= before.demand
                      : now.spill && now.demand > before.demand,
           features);
  return now;
}

} // namespace cuspill
