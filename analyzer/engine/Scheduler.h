// Runs the estimate, the compile and the device link of each job, in parallel. See runJobs().
#pragma once

#include "engine/CrossCheck.h"
#include "engine/Depth.h"
#include "engine/Plan.h"
#include "model/DeviceCode.h"

namespace cuspill {

/// What reading a job's SASS will need, once it is known for which kernels to read it.
struct JobLeftover {
  /// Kept only if it will probably be needed, or cannot be had from the cache.
  std::optional<DeviceCode> code;
  /// As in FileEstimate.
  std::string outline;
};

/// What came of one job.
struct JobOutcome {
  TargetResult result;
  /// Each is empty unless that step failed.
  std::string estimateFailure;
  std::string measureFailure;
  std::string linkFailure;
  /// These two are as in FileEstimate.
  std::string parseErrors;
  bool launchesArePartial = false;
  JobLeftover leftover;
  /// If so, it counts as measured, with no kernel.
  bool isOptixModule = false;
  /// As AssembledFile::rejected.
  Strings unassembled;
  /// As in Results.
  bool provisional = false;
};

/// For each of the plan's units, the outcome of each of its jobs.
std::vector<std::vector<JobOutcome>> runJobs(const Context &context, const Plan &plan,
                                             const Depth &depth);

} // namespace cuspill
