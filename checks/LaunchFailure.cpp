#include "checks/Wording.h"
#include "gpu/Occupancy.h"

#include <llvm/ADT/StringExtras.h>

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

std::string describeStack(const ResourceUsage &usage) {
  return formatted("its stack frame has {0} bytes, and a thread can have at most {1} (512 KiB)",
                   usage.stackBytes, maxStackBytes);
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
  case LaunchObstacle::Stack:
    return describeStack(usage);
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
  if (const LocalVariable *largest = largestInMemory(worst);
      largest != nullptr && certainObstacle(worst, launch) == LaunchObstacle::Stack)
    finding.notes.push_back(
        {formatted("{0} takes {1} bytes of it", quotedName(*largest), largest->bytes),
         largest->location});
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
                              describeStack(certainUsage(*targets.front().facts))))};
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
  Findings findings = oversizedFrame(kernel);
  llvm::append_range(findings, overdrawnBudgets(kernel));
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
