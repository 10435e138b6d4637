#include "checks/LaunchWording.h"
#include "checks/Wording.h"
#include "gpu/Occupancy.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace cuspill {
namespace {

/// An estimate is too uncertain to show that a launch fails, so without a measurement only the
/// block size and the launch bounds count.
ResourceUsage certainUsage(const TargetFacts &facts) {
  return facts.verdict() ? ResourceUsage(*facts.measured) : ResourceUsage();
}

LaunchObstacle obstacleOn(const TargetFacts &facts, const KernelLaunch &launch) {
  const LaunchObstacle obstacle = obstacleTo(launch, facts, certainUsage(facts));
  return isAvoided(obstacle, launch, facts.target) ? LaunchObstacle::None : obstacle;
}

/// Whether some GPU would start the launch, be it one of the kernel's targets or not.
bool startsElsewhere(const Kernel &kernel, const KernelLaunch &launch, const TargetFacts &worst) {
  const uint64_t shared = uint64_t{certainUsage(worst).sharedBytes} + launch.dynamicSharedBytes;
  if (obstacleOn(worst, launch) == LaunchObstacle::SharedMemory &&
      llvm::any_of(architectures(), [&](const Architecture &arch) {
        return shared <= uint64_t{arch.sharedKiBPerBlock} * 1024;
      }))
    return true;
  return llvm::any_of(kernel.targets, [&](const TargetFacts &facts) {
    return obstacleTo(launch, facts, certainUsage(facts)) == LaunchObstacle::None;
  });
}

/// Why the launch may never fail in this way. Empty if it does whenever it is reached.
StringRef doubtAbout(const Kernel &kernel, const KernelLaunch &launch, const TargetFacts &worst) {
  const LaunchObstacle obstacle = obstacleOn(worst, launch);
  if (dependsOnValues(obstacle, launch))
    return "the launch has that size only for some run-time values";
  if (launch.besideErrors)
    return "Clang could not read all of the file's host code";
  if (launch.onlyFromOtherFiles)
    return "only a call from another file can reach the launch";
  if ((obstacle == LaunchObstacle::SharedOptIn || obstacle == LaunchObstacle::ClusterOptIn) &&
      launch.optIns.openToOtherFiles)
    return "another file may make the opt-in";
  if (obstacle == LaunchObstacle::Residency && launch.grid.known() &&
      launch.grid.volume() <= uint64_t{2} * mostSms(worst.target.arch) *
                                  occupancyOf(worst, certainUsage(worst), launch).blocks)
    return "the number of SMs is known only at run time";
  if (launch.conditional && startsElsewhere(kernel, launch, worst))
    return "a run-time condition may keep the launch from those GPUs";
  return "";
}

/// The new bound would make any larger launch fail, so it is offered only for the largest.
Fix boundsFix(const Kernel &kernel, const KernelLaunch &launch, size_t failingTargets) {
  const bool largest = launch.threads == maxBlockThreads ||
                       llvm::none_of(kernel.launches, [&](const KernelLaunch &other) {
                         return other.threads > launch.threads ||
                                (other.threads == 0 && other.location != launch.location);
                       });
  if (!kernel.roomForBounds.known() || !largest ||
      llvm::any_of(kernel.launches,
                   [](const KernelLaunch &other) { return other.threads > maxBlockThreads; }) ||
      (failingTargets < kernel.targets.size() && launch.threads != maxBlockThreads))
    return {};
  const std::string bounds = LaunchBounds{launch.threads}.spelling();
  return {"Add " + bounds, {{kernel.roomForBounds, 0, bounds + " "}}};
}

/// The targets all have the same obstacle.
Finding launchFailure(const Kernel &kernel, const KernelLaunch &launch,
                      llvm::ArrayRef<Affected> targets) {
  const TargetFacts &worst = *targets.front().facts;
  const LaunchObstacle obstacle = obstacleOn(worst, launch);
  const ResourceUsage usage = certainUsage(worst);
  const std::string size =
      launch.threads == 0
          ? ""
          : formatted(
                " with {0} per block",
                counted(launch.block.known() ? launch.block.volume() : launch.threads, "thread"));
  Finding finding = findingOn(kernel, targets, launch.location,
                              formatted("{0} {1}{2} on {3}: {4}", quotedName(kernel),
                                        hedged(worst, "cannot start", "fail to start"), size,
                                        labelsOf(kernel, targets),
                                        describeObstacle(obstacle, launch, worst, usage)));
  if (const StringRef doubt = doubtAbout(kernel, launch, worst); !doubt.empty()) {
    finding.level = Level::Warning;
    finding.notes.push_back({"this is no error, since " + doubt.str(), launch.location});
  }
  if (launch.statement.known())
    finding.notes.push_back({"the launch is here", launch.statement});
  if (launch.caller.known())
    finding.notes.push_back({"this call leads to it", launch.caller});
  if (const LocalVariable *largest = largestInMemory(worst);
      largest != nullptr && obstacle == LaunchObstacle::Stack)
    finding.notes.push_back(
        {formatted("{0} takes {1} bytes of it", quotedName(*largest), largest->bytes),
         largest->location});
  if (!launch.location.known())
    finding.notes.push_back({"the block size comes from .cuspill.yaml", kernel.location});
  const bool uncapped = obstacle == LaunchObstacle::Registers && worst.bounds.maxThreads == 0;
  if (std::string remedy = describeRemedy(obstacle, launch, worst, usage); !remedy.empty())
    finding.notes.push_back({std::move(remedy), uncapped ? kernel.location : launch.location});
  if (uncapped) {
    llvm::append_range(finding.notes, causeNotes(worst));
    finding.fix = boundsFix(kernel, launch, targets.size());
  }
  return finding;
}

/// A frame over the limit stops every launch, so it is reported even if none is known.
Findings oversizedFrame(const Kernel &kernel) {
  const auto targets = affectedTargets(kernel, [](const TargetFacts &facts) {
    const unsigned bytes = certainUsage(facts).stackBytes;
    return bytes > maxStackBytes ? bytes : 0;
  });
  if (targets.empty() || !kernel.launches.empty())
    return {};
  return {findingOn(kernel, targets, kernel.location,
                    formatted("{0} cannot start on {1}: {2}", quotedName(kernel),
                              labelsOf(kernel, targets),
                              describeObstacle(LaunchObstacle::Stack, {}, *targets.front().facts,
                                               certainUsage(*targets.front().facts))))};
}

/// The setmaxnreg count of each warpgroup of a block. Empty unless all are known.
std::vector<unsigned> budgetsOfBlock(const Kernel &kernel, const TargetFacts &facts) {
  const Measurement *measured = facts.verdict();
  unsigned threads = 0;
  for (const KernelLaunch &launch : knownLaunches(kernel, facts))
    threads = std::max(threads, launch.threads);
  if (measured == nullptr || threads % warpgroupSize != 0 ||
      threads / warpgroupSize > measured->warpgroupBudgets.size())
    return {};
  const auto budgets =
      llvm::ArrayRef(measured->warpgroupBudgets).take_front(threads / warpgroupSize);
  return llvm::is_contained(budgets, 0U) ? std::vector<unsigned>() : budgets.vec();
}

/// setmaxnreg.inc waits until the block's other warps have released enough registers.
Findings overdrawnBudgets(const Kernel &kernel) {
  const auto targets = affectedTargets(kernel, [&](const TargetFacts &facts) -> unsigned {
    const std::vector<unsigned> budgets = budgetsOfBlock(kernel, facts);
    const unsigned sum = llvm::sum_of(budgets);
    const unsigned each = llvm::alignTo(certainUsage(facts).registers, registerStep);
    return sum > each * budgets.size() ? sum : 0;
  });
  if (targets.empty())
    return {};
  const TargetFacts &worst = *targets.front().facts;
  const Measurement &measured = *worst.measured;
  const std::vector<unsigned> budgets = budgetsOfBlock(kernel, worst);
  const unsigned pool = llvm::alignTo(measured.registers, registerStep) * budgets.size();
  Strings counts;
  for (const unsigned budget : budgets)
    counts.push_back(std::to_string(budget));
  const auto largest =
      std::ranges::find(measured.budgets, *llvm::max_element(budgets), &RegisterBudget::registers);
  Finding finding = findingOn(
      kernel, targets, largest == measured.budgets.end() ? Location{} : largest->location,
      formatted("{0} hangs on {1}: its warpgroups ask setmaxnreg for {2} registers, and the block "
                "has {3}",
                quotedName(kernel), labelsOf(kernel, targets),
                targets.front().amount * warpgroupSize, pool * warpgroupSize));
  finding.notes.push_back({formatted(
      "the counts of its {0} are {1} = {2}; the block starts with {3} registers for "
      "each of {4} threads, so they can add up to at most {5}",
      counted(budgets.size(), "warpgroup"), llvm::join(counts, " + "), targets.front().amount,
      measured.registers, budgets.size() * warpgroupSize, pool)});
  return {finding};
}

} // namespace

Findings checkLaunchFailure(const Kernel &kernel, const Policy & /*policy*/) {
  // Triton opts in to its shared memory, and its autotuner skips a variant that cannot start.
  if (!kernel.variant.empty())
    return {};
  Findings findings = oversizedFrame(kernel);
  llvm::append_range(findings, overdrawnBudgets(kernel));
  for (const KernelLaunch &launch : kernel.launches) {
    std::set<LaunchObstacle> obstacles;
    for (const TargetFacts &facts : kernel.targets)
      obstacles.insert(obstacleOn(facts, launch));
    obstacles.erase(LaunchObstacle::None);
    for (const LaunchObstacle obstacle : obstacles)
      findings.push_back(launchFailure(
          kernel, launch, affectedTargets(kernel, [&](const TargetFacts &facts) {
            return obstacleOn(facts, launch) == obstacle ? std::max(registersNeeded(facts), 1U) : 0;
          })));
  }
  return findings;
}

} // namespace cuspill
