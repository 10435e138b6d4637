#include "checks/Wording.h"

namespace cuspill {
namespace {

std::optional<Cause> heaviestLoop(const PeakCauses &found) {
  constexpr unsigned leastCopies = 4;
  const auto loop = heaviest(found, CauseKind::UnrolledLoop);
  return loop && loop->count >= leastCopies ? loop : std::nullopt;
}

} // namespace

Findings checkUnrolledLoop(const Kernel &kernel, const Policy &policy) {
  return blameCause(kernel, policy, heaviestLoop, [](const Cause &cause, const PeakCauses &found) {
    return formatted("unrolling this loop keeps {0} values live, {1},", cause.count,
                     registersOf(cause, found));
  });
}

} // namespace cuspill
