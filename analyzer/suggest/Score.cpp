#include "suggest/Score.h"

#include "gpu/Architecture.h"
#include "gpu/LaunchLimits.h"

namespace cuspill {

Score scoreOf(const Kernel &kernel, const TargetFacts &facts, const SearchGoal &goal) {
  const Measurement &measured = *facts.measured;
  const auto fails = [&](const KernelLaunch &launch) {
    return !resourcesAllow(launch, facts, measured);
  };
  return {static_cast<unsigned>(llvm::count_if(kernel.launches, fails)),
          goal.maxRegisters == 0
              ? 0
              : measured.registers - std::min(measured.registers, goal.maxRegisters),
          costOf(facts)};
}

bool improves(const Score &before, const Score &after) {
  const auto fallsByATenth = [](unsigned was, unsigned is) {
    return was > 0 && 10 * is <= 9 * was;
  };
  const Cost &was = before.cost;
  const Cost &is = after.cost;
  if (after.failedLaunches != before.failedLaunches)
    return after.failedLaunches < before.failedLaunches;
  if (was.memoryBytes() > 0)
    return fallsByATenth(was.memoryBytes(), is.memoryBytes()) ||
           (fallsByATenth(was.spillsInLoops, is.spillsInLoops) &&
            is.memoryBytes() <= was.memoryBytes());
  return before.wantsRegisters() && is.memoryBytes() == 0 &&
         llvm::alignTo(is.registers, registerStep) < llvm::alignTo(was.registers, registerStep);
}

} // namespace cuspill
