#include "model/Cost.h"

#include <algorithm>

namespace cuspill {

Cost costOf(const TargetFacts &facts) {
  if (const auto &measured = facts.measured)
    return {facts.spillsInLoops().value_or(0), facts.spillBytes(),
            measured->stackBytes - facts.runtimeFrameBytes(), measured->registers};
  if (!facts.estimate)
    return {};
  Cost cost{.spill = facts.estimate->spill ? std::max(facts.estimate->spillBytes, 1U) : 0,
            .registers = facts.estimate->registers};
  for (const LocalVariable &variable : facts.estimate->locals)
    cost.stackBytes += variable.bytes;
  return cost;
}

const TargetFacts &worstTarget(const Kernel &kernel) {
  return *std::ranges::max_element(kernel.targets, {},
                                   [](const TargetFacts &facts) { return costOf(facts); });
}

Cost costOf(const Kernel &kernel) { return costOf(worstTarget(kernel)); }

} // namespace cuspill
