#pragma once

#include "model/Suggestion.h"
#include "suggest/Trial.h"

namespace cuspill {

/// What a kernel suffers on a target. Less is better, member by member.
struct Burden {
  unsigned failedLaunches = 0;
  /// Above the goal's.
  unsigned excessRegisters = 0;
  /// Spill stores, and the stack that is no runtime frame.
  unsigned memoryBytes = 0;
  unsigned registers = 0;
  auto operator<=>(const Burden &) const = default;
};

/// The facts must have a measurement.
Burden burdenOf(const Kernel &kernel, const TargetFacts &facts, const SearchGoal &goal);

struct SearchResult {
  /// The safest first, and of those the best.
  std::vector<Suggestion> suggestions;
  unsigned candidates = 0;
  unsigned tried = 0;
  unsigned compiles = 0;
};

/// Tries changes for one of the source's kernels, and keeps those that help it and leave every
/// known launch possible.
SearchResult search(const Kernel &kernel, llvm::ArrayRef<const Kernel *> neighbours,
                    const Subject &subject, const SearchGoal &goal, unsigned threads);

} // namespace cuspill
