// Chooses and orders the rewrites that the search will try. Start at candidatesFor().
#pragma once

#include "model/Suggestion.h"
#include "suggest/Trial.h"

namespace cuspill {

/// Changes worth a compile for the kernel on its worst target, the likeliest first. `neighbours`
/// are all the kernels of its compile.
std::vector<Rewrite> candidatesFor(const Kernel &kernel, const TargetFacts &facts,
                                   llvm::ArrayRef<const Kernel *> neighbours,
                                   const TrialSource &source, const SearchGoal &goal);

/// The rewrites that add, change or remove the kernel's launch bounds or another register cap.
std::vector<Rewrite> capRewrites(const Kernel &kernel, const TargetFacts &facts,
                                 const TrialSource &source, const SearchGoal &goal);

/// For a kernel with setmaxnreg, the rewrites that give more to the warpgroups that spill.
std::vector<Rewrite> budgetSplits(const TargetFacts &facts, const TrialSource &source);

/// Whether the rewrite, or a part of it, lets ptxas spill to shared memory.
bool spillsToShared(const Rewrite &rewrite);

/// Merges the rewrites into one, whose effect is the least safe among them.
Rewrite combined(llvm::ArrayRef<Rewrite> rewrites);

} // namespace cuspill
