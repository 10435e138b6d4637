#pragma once

#include "model/Report.h"
#include "project/Planner.h"
#include "support/Cache.h"

namespace cuspill {

/// Whether the run's --kernel, if it has one, fits.
bool isChosen(const Kernel &kernel, const RunOptions &options);

/// Measures what each chosen kernel that has a cap takes without it.
void liftCaps(llvm::ArrayRef<Unit> units, std::vector<Kernel> &kernels, const RunOptions &options,
              const Cache &cache);

/// For the worst instantiation of each kernel that is named, is above the goal, or else has one of
/// the findings. Where nothing helps, the project is told.
std::vector<Suggestion> suggestFor(llvm::ArrayRef<Unit> units, llvm::ArrayRef<Kernel> kernels,
                                   llvm::ArrayRef<Finding> findings, const RunOptions &options,
                                   const Cache &cache, Project &project);

/// Makes the suggestions with those numbers, from 1; with none, for each kernel the best that keeps
/// the meaning. Gives the numbers. If a file is not as it was compiled, nothing is written.
Expected<std::vector<unsigned>> applySuggestions(const Report &report,
                                                 std::vector<unsigned> numbers);

} // namespace cuspill
