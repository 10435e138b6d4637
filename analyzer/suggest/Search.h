// Compiles candidate rewrites of a kernel, and keeps those that improve it. Start at search().
#pragma once

#include "model/Cost.h"
#include "model/Suggestion.h"
#include "suggest/Trial.h"

namespace cuspill {

/// How far a kernel is from the search's goal on one target. Scores compare lexicographically, and
/// less is better.
struct Score {
  unsigned failedLaunches = 0;
  /// The registers above the goal's limit.
  unsigned excessRegisters = 0;
  Cost cost;

  auto operator<=>(const Score &) const = default;
};

/// The facts must have a measurement.
Score scoreOf(const Kernel &kernel, const TargetFacts &facts, const SearchGoal &goal);

struct SearchResult {
  /// Sorted by safety, and then by score.
  std::vector<Suggestion> suggestions;
  unsigned candidates = 0;
  unsigned tried = 0;
  unsigned compiles = 0;
  /// The error of each trial compile that failed.
  Strings failures;
};

/// Tries changes for one of the source's kernels, and keeps those that help it and leave every
/// known launch possible.
SearchResult search(const Kernel &kernel, llvm::ArrayRef<const Kernel *> neighbours,
                    const TrialSource &source, const SearchGoal &goal, unsigned threads);

} // namespace cuspill
