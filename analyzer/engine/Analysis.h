#pragma once

#include "project/Planner.h"
#include "support/Cache.h"

namespace cuspill {

struct Analysis {
  std::vector<Kernel> kernels;
  /// The sources of which every job has a result from the side that decides.
  std::set<std::string> analysedSources;
};

/// Estimates and measures the units in parallel, and cross-checks. `otherUnits` is asked only if a
/// device link needs files beyond the units. What goes wrong is told to the project.
Analysis analyse(llvm::ArrayRef<Unit> units, llvm::function_ref<std::vector<Unit>()> otherUnits,
                 const RunOptions &options, const Cache &cache, Project &project);

} // namespace cuspill
