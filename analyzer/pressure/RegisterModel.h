// The immediate figures of an estimate, from liveness alone: the registers that ptxas will use, a
// range for them, and whether it will spill. Start at predict().
#pragma once

#include "model/Estimate.h"

namespace cuspill {

/// The peak pressures and the limit of one kernel, in registers.
struct ModelInputs {
  /// When registers are scarce: in the written order, and in the order that needs the fewest.
  unsigned scarce = 0;
  unsigned scarceRescheduled = 0;
  /// When they are plentiful: in the written order, and with the loads hoisted.
  unsigned plentiful = 0;
  unsigned plentifulRescheduled = 0;
  unsigned cap = 0;
  /// As in Frame.
  unsigned frameBytes = 0;
  unsigned selectedWords = 0;
  bool callsExternal = false;
};

/// An estimate with its figures set, and with no locations or causes.
Estimate predict(const ModelInputs &inputs);

/// The same for a kernel that uses setmaxnreg, given the peak pressure of one branch. ptxas reports
/// the registers of the launch for such a kernel, and spills what exceeds the budget.
Estimate predictUnderBudget(const ModelInputs &inputs, unsigned pressure,
                            const RegisterBudget &budget);

} // namespace cuspill
