// How far a kernel is from the search's goal, and what counts as a step towards it.
#pragma once

#include "model/Cost.h"
#include "model/Suggestion.h"

namespace cuspill {

/// Scores are for one target. They compare lexicographically, and less is better.
struct Score {
  unsigned failedLaunches = 0;
  /// The registers above the goal's limit.
  unsigned excessRegisters = 0;
  Cost cost;

  /// Nothing is wrong with the kernel, so only fewer registers would be better.
  bool wantsRegisters() const { return failedLaunches == 0 && cost.memoryBytes() == 0; }
  auto operator<=>(const Score &) const = default;
};

/// The facts must have a measurement.
Score scoreOf(const Kernel &kernel, const TargetFacts &facts, const SearchGoal &goal);

/// Whether the gain is more than the register allocator's noise.
bool improves(const Score &before, const Score &after);

} // namespace cuspill
