#include "checks/Wording.h"

namespace cuspill {
namespace {

/// One 64-bit value never matters alone, so all are summed and reported at the heaviest one.
std::optional<Cause> allWideValues(const PeakCauses &found) {
  auto wide = heaviest(found, CauseKind::WideIndex);
  if (!wide)
    return wide;
  wide->registers = wide->count = 0;
  for (const Cause &cause : found.causes)
    if (cause.kind == CauseKind::WideIndex && !cause.location.library) {
      wide->registers += cause.registers;
      wide->count += cause.count;
    }
  return wide;
}

std::string describe(const Cause &wide, const PeakCauses &found) {
  const Cause first = heaviest(found, CauseKind::WideIndex).value_or(wide);
  const std::string name = first.subject.empty() ? "this expression" : "'" + first.subject + "'";
  if (first.count == 0)
    return formatted("this {0} and live 64-bit indices add {1}", first.subject,
                     registersOf(wide, found));
  return formatted("{0} live 64-bit indices and pointers, {1} of them in {2}, add {3}", wide.count,
                   first.count == wide.count ? "all" : std::to_string(first.count), name,
                   registersOf(wide, found));
}

} // namespace

Findings checkWideIndex(const Kernel &kernel, const Policy &policy) {
  return blameCause(kernel, policy, allWideValues, describe);
}

} // namespace cuspill
