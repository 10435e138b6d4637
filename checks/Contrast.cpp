#include "checks/Contrast.h"

namespace cuspill {
namespace {

/// A smaller difference is not reported: in a small kernel a large ratio does not matter.
constexpr unsigned leastExtraRegisters = 32;
constexpr unsigned leastExtraSpillBytes = 16;
constexpr unsigned leastExtraSpillPercent = 10;
/// Code that #if has compiled out, or replaced by a trap, is not the same kernel.
constexpr unsigned largestCodeRatio = 4;

struct Gap {
  const TargetFacts *better = nullptr;
  /// Any spill outweighs any difference in registers.
  unsigned weight = 0;
};

unsigned gapBetween(const TargetFacts &worse, const TargetFacts &better, const Policy &policy,
                    bool grownSpills) {
  constexpr unsigned spillWeight = 256;
  const Measurement *high = worse.verdict();
  const Measurement *low = better.verdict();
  if (high == nullptr || low == nullptr || high->spillsUnknown || low->spillsUnknown ||
      high->instructions > largestCodeRatio * low->instructions)
    return 0;
  // If unequal caps explain the difference, the author chose it, and cuspill-register-spill reports
  // it.
  if (low->registers > worse.cap.registers || high->registers > better.cap.registers)
    return 0;
  const unsigned spill = spillOn(worse, policy);
  const unsigned otherSpill = better.spillBytes();
  const bool grown = grownSpills && spill >= otherSpill + leastExtraSpillBytes &&
                     100 * spill >= (100 + leastExtraSpillPercent) * otherSpill;
  if (spill > 0 && (otherSpill == 0 || grown))
    return spillWeight + spill - otherSpill;
  const bool far =
      otherSpill == 0 && high->registers >= low->registers + leastExtraRegisters &&
      100 * high->registers >= (100 + policy.thresholds.growthPercent) * low->registers;
  return far ? high->registers - low->registers : 0;
}

std::string describe(const Kernel &kernel, const TargetFacts &worse, const TargetFacts &better) {
  if (worse.spillBytes() > better.spillBytes())
    return formatted("{0} spills {1} bytes per thread on {2}, and {3} on {4}", quotedName(kernel),
                     worse.spillBytes(), kernel.labelOf(worse),
                     better.spillBytes() == 0 ? "none" : std::to_string(better.spillBytes()),
                     kernel.labelOf(better));
  return formatted("{0} needs {1} registers on {2}, and {3} on {4}", quotedName(kernel),
                   worse.verdict()->registers, kernel.labelOf(worse), better.verdict()->registers,
                   kernel.labelOf(better));
}

} // namespace

Findings contrastTargets(const Kernel &kernel, const Policy &policy, Comparable *comparable,
                         bool grownSpills) {
  // If several targets are equally better, name the newest.
  const auto widestGap = [&](const TargetFacts &worse) {
    Gap widest;
    for (const TargetFacts &other : llvm::reverse(kernel.targets))
      if (comparable(worse.target, other.target))
        if (const unsigned gap = gapBetween(worse, other, policy, grownSpills); gap > widest.weight)
          widest = {&other, gap};
    return widest;
  };
  const auto targets =
      affectedTargets(kernel, [&](const TargetFacts &facts) { return widestGap(facts).weight; });
  const Gap gap = targets.empty() ? Gap{} : widestGap(*targets.front().facts);
  if (gap.better == nullptr)
    return {};
  const TargetFacts &worst = *targets.front().facts;
  Finding finding =
      findingOn(kernel, targets, kernel.location, describe(kernel, worst, *gap.better));
  finding.explainsSpill = worst.spillBytes() > gap.better->spillBytes();
  const bool capsDiffer = worst.cap.registers != gap.better->cap.registers;
  for (const TargetFacts &facts : kernel.targets)
    if (facts.verdict() && (&facts == &worst || comparable(worst.target, facts.target)))
      finding.notes.push_back(
          {formatted("{0}: {1}{2}", kernel.labelOf(facts), summaryOf(*facts.verdict()),
                     capsDiffer ? formatted(", capped at {0}", facts.cap.registers) : ""),
           kernel.location});
  return {finding};
}

} // namespace cuspill
