#include "checks/Wording.h"
#include "gpu/LaunchLimits.h"
#include "gpu/Occupancy.h"

namespace cuspill {
namespace {

/// Above this occupancy an SM has enough warps, and a step is not worth a warning.
constexpr unsigned highestOccupancyPercent = 50;
/// The number of blocks per SM must grow by at least a quarter.
constexpr unsigned leastGainPercent = 25;

struct Cliff {
  unsigned registers = 0;
  Occupancy now;
  Occupancy then;
};

std::optional<Cliff> cliffOf(const TargetFacts &facts, const KernelLaunch &launch,
                             const Policy &policy) {
  const Measurement *measured = facts.verdict();
  if (measured == nullptr || measured->stage != Stage::Final || facts.spillBytes() > 0 ||
      measured->spillsUnknown || occupancyOf(facts, *measured, launch).upperBound ||
      !blockFits(launch, facts, *measured))
    return std::nullopt;
  const Architecture &arch = architectureOf(facts.target.arch);
  Cliff cliff{.now = occupancyOf(arch, *measured, launch)};
  // Stay silent if the author has asked for a minimum number of blocks, and ptxas honoured it.
  // A binary shows that only as a cap.
  const bool asked =
      (facts.bounds.minBlocks != 0 && !measured->minBlocksIgnored) ||
      (measured->frameUnknown && facts.cap.origin == RegisterCap::Origin::MaxRRegCount);
  if (cliff.now.blocks == 0 || cliff.now.percent > highestOccupancyPercent || asked)
    return std::nullopt;
  ResourceUsage fewer = *measured;
  cliff.registers = fewer.registers = mostRegisters(arch, launch.threads, cliff.now.blocks + 1);
  cliff.then = occupancyOf(arch, fewer, launch);
  if (cliff.registers >= measured->registers ||
      measured->registers - cliff.registers > policy.thresholds.cliffRegisters ||
      100 * cliff.then.blocks < (100 + leastGainPercent) * cliff.now.blocks)
    return std::nullopt;
  return cliff;
}

/// The cliff of the launch that would gain the most occupancy.
std::optional<std::pair<KernelLaunch, Cliff>>
steepestCliff(const Kernel &kernel, const TargetFacts &facts, const Policy &policy) {
  std::optional<std::pair<KernelLaunch, Cliff>> steepest;
  if (!hasKnownLimits(facts.target.arch))
    return steepest;
  for (const KernelLaunch &launch : knownLaunches(kernel, facts))
    if (const auto cliff = cliffOf(facts, launch, policy))
      if (!steepest || cliff->now.blocks < steepest->second.now.blocks)
        steepest = {launch, *cliff};
  return steepest;
}

} // namespace

Findings checkOccupancyCliff(const Kernel &kernel, const Policy &policy) {
  if (kernel.location.library)
    return {};
  const auto targets = affectedTargets(kernel, [&](const TargetFacts &facts) {
    const auto found = steepestCliff(kernel, facts, policy);
    return found ? 100 * found->second.then.blocks / found->second.now.blocks : 0;
  });
  const auto found =
      targets.empty() ? std::nullopt : steepestCliff(kernel, *targets.front().facts, policy);
  if (!found)
    return {};
  const TargetFacts &worst = *targets.front().facts;
  const auto &[launch, cliff] = *found;
  Finding finding = findingOn(
      kernel, targets, kernel.location,
      formatted("{0} uses {1} registers on {2}; {3} would fit {4} blocks of {5} threads on an SM "
                "instead of {6} (occupancy {7}% instead of {8}%)",
                quotedName(kernel), worst.verdict()->registers, kernel.labelOf(worst),
                cliff.registers, cliff.then.blocks, launch.threads, cliff.now.blocks,
                cliff.then.percent, cliff.now.percent));
  if (targets.size() > 1)
    finding.notes.push_back(
        {"it is as near a step on " + labelsOf(kernel, llvm::ArrayRef(targets).drop_front()),
         kernel.location});
  finding.notes.push_back(
      {(kernel.variant.empty() ? LaunchBounds{launch.threads, cliff.then.blocks}.spelling()
                               : formatted("maxnreg={0}", cliff.registers)) +
           " asks ptxas for that, at the risk of a spill",
       kernel.location});
  if (launch.location.known())
    finding.notes.push_back({"the block size comes from here", launch.location});
  llvm::append_range(finding.notes, causeNotes(worst));
  return {finding};
}

} // namespace cuspill
