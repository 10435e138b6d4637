// Chooses and orders the rewrites that the search will try. Start at candidatesFor().
#pragma once

#include "model/Suggestion.h"
#include "suggest/Trial.h"

namespace cuspill {

/// Changes worth a compile for the kernel on its worst target, the likeliest first.
std::vector<Rewrite> candidatesFor(const Kernel &kernel, const TargetFacts &facts,
                                   const TrialSource &source, const SearchGoal &goal);

/// The rewrites that add, change or remove the kernel's launch bounds or another register cap.
std::vector<Rewrite> capRewrites(const Kernel &kernel, const TargetFacts &facts,
                                 const TrialSource &source, const SearchGoal &goal);

/// Merges the rewrites into one, whose effect is the least safe among them.
Rewrite combined(llvm::ArrayRef<Rewrite> rewrites);

} // namespace cuspill
