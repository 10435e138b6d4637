#include "pressure/RegisterModel.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <cmath>

namespace cuspill {
namespace {

/// The stack pointer, the registers that ptxas reserves, and a temporary.
constexpr unsigned fixedRegisters = 4;

unsigned scaled(unsigned registers, double factor) { return std::lround(registers * factor); }

unsigned expectedRegisters(const ModelInputs &inputs) {
  // ptxas hoists loads when registers are free, and spends at most this many on that.
  constexpr unsigned maxHoisted = 24;
  // A kernel that calls printf or assert follows the call ABI, which takes at least this many.
  constexpr unsigned minForCalls = 24;
  const unsigned hoisted = std::min(
      std::max(inputs.plentifulRescheduled, inputs.plentiful) - inputs.plentiful, maxHoisted);
  const unsigned values = (inputs.scarce + inputs.plentiful + hoisted) / 2 + inputs.selectedWords;
  return std::min(std::max(values + fixedRegisters + std::min(values, 6U),
                           inputs.callsExternal ? minForCalls : 0),
                  inputs.cap);
}

/// `limit` is the count above which the kernel spills.
Estimate withDemand(unsigned pressure, bool spill, unsigned limit, const ModelInputs &inputs) {
  const unsigned demand = pressure + fixedRegisters;
  const unsigned spillBytes = spill ? 4 * (std::max(demand, limit + 1) - limit) : 0;
  return {.demand = demand,
          .demandLow = scaled(demand, 0.8),
          .demandHigh = std::max(scaled(demand, 1.25), spill ? limit + 1 : 0),
          .stackBytes = static_cast<unsigned>(inputs.frameBytes + llvm::alignTo(spillBytes, 8)),
          .spill = spill,
          .spillBytes = spillBytes};
}

} // namespace

Estimate predict(const ModelInputs &inputs) {
  // Above 95% of the cap, even in the best order, ptxas has too few registers left to work with.
  const unsigned fewest = inputs.scarceRescheduled + fixedRegisters;
  Estimate estimate = withDemand(inputs.scarce, 20 * fewest > 19 * inputs.cap, inputs.cap, inputs);
  estimate.demandLow = std::min(estimate.demandLow, fewest);
  const unsigned expected = expectedRegisters(inputs);
  estimate.registers = estimate.spill ? inputs.cap : expected;
  estimate.low = scaled(expected, 0.76);
  estimate.high = std::min(scaled(estimate.registers, 1.5), inputs.cap);
  return estimate;
}

Estimate predictUnderBudget(const ModelInputs &inputs, unsigned pressure,
                            const RegisterBudget &budget) {
  Estimate estimate =
      withDemand(pressure, pressure + fixedRegisters > budget.registers, budget.registers, inputs);
  estimate.registers = estimate.low = estimate.high = inputs.cap;
  estimate.budget = budget;
  return estimate;
}

} // namespace cuspill
