#include "checks/Contrast.h"

namespace cuspill {

Findings checkToolkitRegression(const Kernel &kernel, const Policy &policy) {
  return contrastTargets(
      kernel, policy,
      [](const Target &a, const Target &b) { return a.toolkit != b.toolkit && a.sameCode(b); },
      /*grownSpills=*/true);
}

} // namespace cuspill
