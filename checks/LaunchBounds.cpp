#include "checks/Wording.h"
#include "gpu/Occupancy.h"
#include "gpu/RegisterCap.h"

namespace cuspill {
namespace {

bool isIgnored(const TargetFacts &facts) {
  const Measurement *measured = facts.verdict();
  return measured ? measured->minBlocksIgnored
                  : !smCanHold(architectureOf(facts.target.arch), facts.bounds);
}

/// Why the bounds are not met; empty if they are.
std::string shortfall(const TargetFacts &facts) {
  const LaunchBounds &bounds = facts.bounds;
  const Architecture &arch = architectureOf(facts.target.arch);
  if (bounds.maxThreads == 0)
    return "";
  if (bounds.maxThreads > maxBlockThreads)
    return formatted("a block has at most {0} threads", maxBlockThreads);
  if (!hasKnownLimits(facts.target.arch))
    return facts.verdict() && isIgnored(facts) ? "ptxas ignores the second argument" : "";
  if (isIgnored(facts))
    return formatted("an SM holds at most {0}, so ptxas ignores the second argument",
                     bounds.minBlocks > arch.blocksPerSm ? counted(arch.blocksPerSm, "block")
                                                         : counted(arch.threadsPerSm, "thread"));
  const Measurement *measured = facts.verdict();
  if (measured == nullptr)
    return "";
  const unsigned wanted = std::max(bounds.minBlocks, 1U);
  const unsigned blocks = occupancyOf(arch, *measured, {.threads = bounds.maxThreads}).blocks;
  if (blocks >= wanted)
    return "";
  const bool byRegisters = measured->registers > mostRegisters(arch, bounds.maxThreads, wanted);
  const bool byBarriers =
      arch.barriersPerSm != 0 && measured->barriers * wanted > arch.barriersPerSm;
  const std::string other = byBarriers
                                ? counted(measured->barriers, "barrier")
                                : formatted("{0} bytes of shared memory", measured->sharedBytes);
  return formatted("with its {0} an SM holds only {1}",
                   byRegisters ? counted(measured->registers, "register") : other,
                   counted(blocks, "block"));
}

} // namespace

Findings checkLaunchBounds(const Kernel &kernel, const Policy & /*policy*/) {
  const auto targets = affectedTargets(kernel, [](const TargetFacts &facts) {
    return shortfall(facts).empty() ? 0 : facts.bounds.maxThreads;
  });
  if (targets.empty())
    return {};
  const TargetFacts &worst = *targets.front().facts;
  return {findingOn(kernel, targets, worst.bounds.location,
                    formatted("{0} of {1} {2} on {3}: {4}", worst.bounds.spelling(),
                              quotedName(kernel), hedged(worst, "cannot be met", "be out of reach"),
                              labelsOf(kernel, targets), shortfall(worst)))};
}

} // namespace cuspill
