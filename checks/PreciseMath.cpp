#include "checks/Wording.h"

namespace cuspill {
namespace {

/// Values promoted to double are counted together, because one literal can promote several.
std::optional<Cause> heaviestMath(const PeakCauses &found) {
  auto math = heaviest(found, CauseKind::PreciseMath);
  if (!math || !math->accidentalDouble)
    return math;
  math->registers = 0;
  for (const Cause &cause : found.causes)
    math->registers += cause.accidentalDouble ? cause.registers : 0;
  return math;
}

} // namespace

Findings checkPreciseMath(const Kernel &kernel, const Policy &policy) {
  return blameCause(kernel, policy, heaviestMath, [](const Cause &cause, const PeakCauses &found) {
    return formatted(cause.accidentalDouble
                         ? "this {0} on floats is done in double precision and adds {1}"
                         : "this precise {0} adds {1}",
                     cause.subject, registersOf(cause, found));
  });
}

} // namespace cuspill
