#include "checks/Wording.h"

namespace cuspill {
namespace {

/// Values promoted to double are counted together, because one literal can promote several.
std::optional<Cause> heaviestMath(const Estimate &estimate) {
  auto math = heaviest(estimate, CauseKind::PreciseMath);
  if (!math || !math->accidentalDouble)
    return math;
  math->registers = 0;
  for (const Cause &cause : estimate.causes)
    math->registers += cause.accidentalDouble ? cause.registers : 0;
  return math;
}

} // namespace

Findings checkPreciseMath(const Kernel &kernel, const Policy &policy) {
  return blameCause(kernel, policy, heaviestMath, [](const Cause &cause, const Estimate &) {
    return formatted(
        cause.accidentalDouble
            ? "this {0} on floats is done in double precision and adds an estimated {1} registers"
            : "this precise {0} adds an estimated {1} registers",
        cause.subject, cause.registers);
  });
}

} // namespace cuspill
