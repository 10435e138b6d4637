#include "suggest/Outcomes.h"

#include "baseline/Records.h"
#include "gpu/LaunchLimits.h"
#include "gpu/Occupancy.h"

namespace cuspill {
namespace {

bool fails(const KernelLaunch &launch, const TargetFacts &facts) {
  const LaunchObstacle obstacle = obstacleTo(launch, facts, *facts.measured);
  return obstacle != LaunchObstacle::None && !isAvoided(obstacle, launch, facts.target);
}

/// Whether setmaxnreg would wait for registers that nobody frees, in a block of that size.
bool isOverdrawn(const Measurement &measured, unsigned threads) {
  const uint64_t each = llvm::alignTo(measured.registers, registerStep);
  const auto budgets =
      llvm::ArrayRef(measured.warpgroupBudgets).take_front(threads / warpgroupSize);
  uint64_t sum = 0;
  for (const unsigned budget : budgets)
    sum += budget == 0 ? each : budget;
  return sum > each * budgets.size();
}

/// A block's warpgroups share the registers that it starts with, which its bound decides.
bool upsetsBudgets(const KernelState &before, const TargetFacts &after) {
  const Measurement &was = *before.facts.measured;
  const Measurement &is = *after.measured;
  const auto startsToHang = [&](const KernelLaunch &launch) {
    const unsigned threads = launch.threads == 0 ? largestBlock(after, is) : launch.threads;
    return isOverdrawn(is, threads) && !isOverdrawn(was, threads);
  };
  return !was.budgets.empty() &&
         (is.budgets.empty() || is.registers != was.registers ||
          after.cap.registers != before.facts.cap.registers || startsToHang({}) ||
          llvm::any_of(before.kernel.launches, startsToHang));
}

bool areAllLaunchesKnown(const Kernel &kernel) {
  const bool isRelocatable = llvm::is_contained(kernel.flags, "--relocatable-device-code=true") ||
                             llvm::is_contained(kernel.flags, "-fgpu-rdc");
  // Relocatable code can launch a kernel from the device, and those launches are not read.
  return !isRelocatable && llvm::any_of(kernel.launches, [](const KernelLaunch &launch) {
    return launch.location.known();
  }) && llvm::none_of(kernel.launches, [](const KernelLaunch &launch) {
    return launch.threads == 0 || launch.besideErrors || launch.optIns.openToOtherFiles ||
           launch.optIns.hidesLaunches;
  });
}

/// A cooperative grid starts only if all its blocks fit on the GPU at once.
bool mayLoseResidency(const Kernel &kernel, const Outcome &outcome) {
  const Architecture &arch = architectureOf(outcome.target.arch);
  return llvm::any_of(kernel.launches, [&](KernelLaunch launch) {
    launch.threads = launch.threads == 0 ? warpgroupSize : launch.threads;
    return launch.cooperative && launch.gridPerSm == 0 && !launch.checksKernel &&
           occupancyOf(arch, outcome.after.figures, launch).blocks <
               occupancyOf(arch, outcome.before.figures, launch).blocks;
  });
}

} // namespace

Outcome::Side sideOf(const KernelState &state) {
  const TargetFacts &facts = state.facts;
  const std::optional<unsigned> inLoops = facts.spillsInLoops();
  const unsigned accesses = facts.spills() ? facts.spills()->instructions : 0;
  return {*facts.measured, lowestOccupancy(state.kernel, facts),
          largestBlock(facts, *facts.measured), inLoops ? std::optional(accesses) : std::nullopt,
          inLoops};
}

Outcome outcomeOf(const KernelState &before, const KernelState &after) {
  Outcome outcome{before.kernel.id, before.facts.target, sideOf(before), sideOf(after)};
  // A bound that is dropped may have been all that told the block size.
  if (const auto &known = outcome.before.occupancy; known && !outcome.after.occupancy)
    outcome.after.occupancy =
        occupancyOf(architectureOf(outcome.target.arch), outcome.after.figures,
                    {.threads = std::min(known->threads, outcome.after.largestBlock)});
  const auto note = [&](bool worse, StringRef what, unsigned was, unsigned is, StringRef unit) {
    if (worse)
      outcome.losses.push_back(formatted("{0} {1} → {2}{3}", what, was, is, unit));
  };
  const auto noteGrowth = [&](StringRef what, unsigned was, unsigned is, StringRef unit) {
    note(is > was, what, was, is, unit);
  };
  const Outcome::Side &was = outcome.before;
  const Outcome::Side &is = outcome.after;
  noteGrowth("spills", before.facts.spillBytes(), after.facts.spillBytes(), " bytes");
  if (was.spillsInLoops && is.spillsInLoops)
    noteGrowth("spill accesses in loops", *was.spillsInLoops, *is.spillsInLoops, "");
  noteGrowth("stack", was.figures.stackBytes, is.figures.stackBytes, " bytes");
  noteGrowth("shared memory", was.figures.sharedBytes, is.figures.sharedBytes, " bytes");
  if (was.occupancy && is.occupancy)
    note(is.occupancy->percent < was.occupancy->percent, "occupancy", was.occupancy->percent,
         is.occupancy->percent, "%");
  else
    note(llvm::alignTo(is.figures.registers, registerStep) >
             std::max<unsigned>(llvm::alignTo(was.figures.registers, registerStep), 32),
         "registers", was.figures.registers, is.figures.registers, "");
  note(is.largestBlock < was.largestBlock, "largest block", was.largestBlock, is.largestBlock,
       " threads");
  return outcome;
}

bool isWorse(const Outcome &outcome) {
  const Outcome::Side &was = outcome.before;
  const Outcome::Side &is = outcome.after;
  return is.figures.spillBytes(0) > was.figures.spillBytes(0) ||
         is.figures.stackBytes > was.figures.stackBytes ||
         (was.spillsInLoops && is.spillsInLoops > was.spillsInLoops) ||
         (was.occupancy && is.occupancy && is.occupancy->percent < was.occupancy->percent);
}

std::string objectionTo(const KernelState &before, const KernelState &after) {
  const std::string which =
      formatted("'{0}' on {1}", before.kernel.id.shortLabel(), before.facts.target.label());
  for (const KernelLaunch &launch : after.kernel.launches)
    if (fails(launch, after.facts) && !fails(launch, before.facts))
      return launch.location.known()
                 ? formatted("would stop the launch of {0} at {1}:{2}", which, launch.location.file,
                             launch.location.line)
                 : formatted("would stop blocks of {0} threads of {1}", launch.threads, which);
  const Measurement &was = *before.facts.measured;
  const Measurement &is = *after.facts.measured;
  if (upsetsBudgets(before, after.facts))
    return "would change the registers that setmaxnreg shares out in " + which;
  for (const CompilerWarning &warning : is.warnings)
    if (llvm::none_of(was.warnings,
                      [&](auto &old) { return warningKey(old) == warningKey(warning); }))
      return formatted("brings a new warning for {0}: {1}", which, warning.text);
  if (is.minBlocksIgnored && !was.minBlocksIgnored)
    return "asks for more blocks than ptxas accepts for " + which;
  return "";
}

std::string whySharedSpillsAreForbidden(const TargetFacts &facts,
                                        llvm::ArrayRef<const Kernel *> kernels) {
  const auto recurses = [&](const Kernel *kernel) {
    return llvm::any_of(kernel->targets, [&](const TargetFacts &other) {
      return other.target == facts.target && other.measured &&
             std::ranges::count(other.measured->unbounded, UnboundedStack::Kind::Recursion,
                                &UnboundedStack::kind) > 0;
    });
  };
  if (facts.measured->dynamicShared)
    return "it has dynamic shared memory";
  if (!facts.measured->budgets.empty() ||
      llvm::any_of(facts.measured->warnings, std::mem_fn(&CompilerWarning::ignoresBudgets)))
    return "it uses setmaxnreg";
  return llvm::any_of(kernels, recurses) ? "its file has a recursive call" : "";
}

void requireLaunchPromises(llvm::ArrayRef<std::pair<const Kernel *, Outcome>> outcomes,
                           const KernelId &subject, Rewrite &rewrite) {
  constexpr size_t mostNamed = 3;
  std::map<KernelId, unsigned> limits;
  for (const auto &[kernel, outcome] : outcomes) {
    if (const unsigned most = outcome.after.largestBlock;
        most < outcome.before.largestBlock && !areAllLaunchesKnown(*kernel)) {
      const auto limit =
          limits.try_emplace(kernel->id.signature == subject.signature ? subject : kernel->id, most)
              .first;
      limit->second = std::min(limit->second, most);
    }
    if (const unsigned bytes = outcome.after.figures.sharedBytes;
        bytes > outcome.before.figures.sharedBytes &&
        llvm::any_of(kernel->launches, std::mem_fn(&KernelLaunch::sharedUnknown)))
      rewrite.require({Promise::Kind::Residency,
                       formatted("each launch of '{0}' leaves room for more static shared memory",
                                 kernel->id.shortLabel())});
    if (mayLoseResidency(*kernel, outcome))
      rewrite.require({Promise::Kind::Residency,
                       formatted("the cooperative grid of '{0}' still fits on the GPU",
                                 kernel->id.shortLabel())});
  }
  if (const auto own = limits.extract(subject))
    rewrite.require(Promise::blockSize(own.mapped()));
  if (limits.size() > mostNamed)
    rewrite.require(
        {Promise::Kind::BlockSize,
         formatted("no block of {0} other kernels is larger than can still start, which "
                   "is {1} threads at the least",
                   limits.size(), *llvm::min_element(llvm::make_second_range(limits)))});
  else
    for (const auto &[kernel, most] : limits)
      rewrite.require(
          {Promise::Kind::BlockSize,
           formatted("no block of '{0}' has more than {1} threads", kernel.shortLabel(), most)});
}

} // namespace cuspill
