// Searches for changes that ptxas confirms. See suggestChanges().
#pragma once

#include "engine/Plan.h"
#include "model/Finding.h"
#include "model/Results.h"
#include "model/Suggestion.h"

namespace cuspill {

struct SearchRequest {
  SearchGoal goal;
  /// A wildcard for the kernels' names, or empty.
  std::string pattern;
  /// Whether a finding that the baseline has too is a reason to search.
  bool includeKnown = false;
  /// Whether it is an error that no trial compiles. Otherwise that is a notice, beside the verdict.
  bool required = false;
};

/// Searches for changes to the worst instantiation of each kernel that is named, is above the goal,
/// or else has one of the findings. Where no change is found, the remarks say why.
Suggestions suggestChanges(const Context &context, const Plan &plan, const Results &results,
                           llvm::ArrayRef<Finding> findings, const SearchRequest &request);

} // namespace cuspill
