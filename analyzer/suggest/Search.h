// Compiles candidate rewrites of a kernel, and keeps those that improve it. Start at search().
#pragma once

#include "suggest/Confirm.h"

namespace cuspill {

struct SearchResult {
  /// Sorted by safety, and then by what is left to spill in loops.
  std::vector<Suggestion> suggestions;
  /// The other candidates that were tried.
  std::vector<Tried> others;
  unsigned candidates = 0;
  unsigned tried = 0;
  unsigned compiles = 0;
  /// The error of each trial compile that failed.
  Strings failures;
};

/// Tries changes for one of the source's kernels, and keeps those that help it and are confirmed.
SearchResult search(const Kernel &kernel, llvm::ArrayRef<const Kernel *> neighbours,
                    const TrialSource &source, Confirmer &confirmer, const SearchGoal &goal);

} // namespace cuspill
