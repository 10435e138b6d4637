#include "checks/Wording.h"
#include "gpu/Occupancy.h"

namespace cuspill {
namespace {

/// An estimate is too uncertain to show that a launch fails, so without a measurement only the
/// block size and the launch bounds count.
ResourceUsage certainUsage(const TargetFacts &facts) {
  return facts.verdict() ? ResourceUsage(*facts.measured) : ResourceUsage();
}

LaunchObstacle certainObstacle(const TargetFacts &facts, const KernelLaunch &launch) {
  const LaunchObstacle obstacle = obstacleTo(launch, facts, certainUsage(facts));
  return facts.verdict() == nullptr && obstacle == LaunchObstacle::SharedMemory
             ? LaunchObstacle::None
             : obstacle;
}

std::string describeObstacle(const TargetFacts &facts, const KernelLaunch &launch) {
  const Architecture &arch = architectureOf(facts.target.arch);
  const ResourceUsage usage = certainUsage(facts);
  switch (certainObstacle(facts, launch)) {
  case LaunchObstacle::BlockSize:
    return formatted("a block has at most {0} threads", maxBlockThreads);
  case LaunchObstacle::LaunchBounds:
    return formatted("{0} allows at most {1} threads", facts.bounds.spelling(),
                     facts.bounds.maxThreads);
  case LaunchObstacle::Registers:
    return formatted("with {0} registers per thread a block has at most {1} threads",
                     usage.registers, largestBlock(arch, usage.registers));
  case LaunchObstacle::SharedMemory:
    return formatted("it needs {0} bytes of shared memory, and a block has at most {1}",
                     uint64_t{usage.sharedBytes} + launch.dynamicSharedBytes,
                     arch.sharedKiBPerBlock * 1024);
  case LaunchObstacle::None:
    break;
  }
  return "";
}

Finding launchFailure(const Kernel &kernel, const KernelLaunch &launch,
                      llvm::ArrayRef<Affected> targets) {
  const TargetFacts &worst = *targets.front().facts;
  Finding finding =
      findingOn(kernel, targets, launch.location,
                formatted("{0} {1} with {2} threads per block on {3}: {4}", quotedName(kernel),
                          hedged(worst, "cannot start", "fail to start"), launch.threads,
                          labelsOf(kernel, targets), describeObstacle(worst, launch)));
  if (launch.conditional && targets.size() < kernel.targets.size()) {
    finding.level = Level::Warning;
    finding.notes.push_back(
        {"this is no error, since a run-time condition may keep the launch from those GPUs",
         launch.location});
  }
  if (!launch.location.known())
    finding.notes.push_back({"the block size comes from .cuspill.yaml", kernel.location});
  const Architecture &arch = architectureOf(worst.target.arch);
  if (worst.bounds.maxThreads == 0 && certainObstacle(worst, launch) == LaunchObstacle::Registers) {
    finding.notes.push_back(
        {formatted("__launch_bounds__({0}) would cap it at the {1} registers that fit",
                   launch.threads, mostRegisters(arch, launch.threads, 1)),
         kernel.location});
    llvm::append_range(finding.notes, causeNotes(worst));
    // The new bound would make any larger launch fail, so offer it only for the largest launch.
    const bool largest = llvm::none_of(
        kernel.launches, [&](const KernelLaunch &other) { return other.threads > launch.threads; });
    if (kernel.roomForBounds.known() && largest &&
        (targets.size() == kernel.targets.size() || launch.threads == maxBlockThreads)) {
      const std::string bounds = LaunchBounds{launch.threads}.spelling();
      finding.fix = {"Add " + bounds, {{kernel.roomForBounds, 0, bounds + " "}}};
    }
  }
  return finding;
}

} // namespace

Findings checkLaunchFailure(const Kernel &kernel, const Policy & /*policy*/) {
  Findings findings;
  for (const KernelLaunch &launch : kernel.launches) {
    const auto targets = affectedTargets(kernel, [&](const TargetFacts &facts) {
      return certainObstacle(facts, launch) == LaunchObstacle::None
                 ? 0
                 : std::max(registersNeeded(facts), 1U);
    });
    if (!targets.empty())
      findings.push_back(launchFailure(kernel, launch, targets));
  }
  return findings;
}

} // namespace cuspill
