// Runs the estimate, the compile and the device link of each job, in parallel. See runJobs().
#pragma once

#include "engine/CrossCheck.h"
#include "engine/Depth.h"
#include "engine/Plan.h"

namespace cuspill {

/// What came of one job.
struct JobOutcome {
  TargetResult result;
  /// Each is empty unless that step failed.
  std::string estimateFailure;
  std::string measureFailure;
  std::string linkFailure;
};

/// For each of the plan's units, the outcome of each of its jobs.
std::vector<std::vector<JobOutcome>> runJobs(const Context &context, const Plan &plan,
                                             const Depth &depth);

} // namespace cuspill
