// Words why a launch cannot start, and why that is not certain. Start at describeObstacle().
#pragma once

#include "gpu/LaunchLimits.h"

namespace cuspill {

/// "with 86 registers per thread a block has at most 640 threads".
std::string describeObstacle(LaunchObstacle obstacle, const KernelLaunch &launch,
                             const TargetFacts &facts, const ResourceUsage &usage);

/// What the author can do about it; empty where the description says it all.
std::string describeRemedy(LaunchObstacle obstacle, const KernelLaunch &launch,
                           const TargetFacts &facts, const ResourceUsage &usage);

} // namespace cuspill
