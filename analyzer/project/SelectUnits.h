#pragma once

#include "project/Planner.h"

namespace cuspill {

/// The units to analyse, in order of their source. What cannot be planned becomes a problem.
std::vector<Unit> selectUnits(const Inputs &inputs, const RunOptions &options, Project &project);

/// The relocatable units of the database that are not among the selected: a device link may need
/// them.
std::vector<Unit> otherRelocatableUnits(const Inputs &inputs, llvm::ArrayRef<Unit> selected,
                                        const RunOptions &options);

} // namespace cuspill
