#include "checks/Wording.h"

namespace cuspill {
namespace {

std::optional<Cause> heaviestLoop(const Estimate &estimate) {
  constexpr unsigned leastCopies = 4;
  const auto loop = heaviest(estimate, CauseKind::UnrolledLoop);
  return loop && loop->count >= leastCopies ? loop : std::nullopt;
}

} // namespace

Findings checkUnrolledLoop(const Kernel &kernel, const Policy &policy) {
  return blameCause(kernel, policy, heaviestLoop, [](const Cause &cause, const Estimate &) {
    return formatted("unrolling this loop keeps {0} values live, an estimated {1} registers,",
                     cause.count, cause.registers);
  });
}

} // namespace cuspill
