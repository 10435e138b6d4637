// Gets the traces of some of a job's kernels, from the cache or with nvdisasm. Start at
// traceJob().
#pragma once

#include "binary/KernelTrace.h"
#include "engine/Context.h"
#include "project/Job.h"

namespace cuspill {

struct JobTraces {
  /// By symbol. A kernel that could not be traced is left out.
  std::map<std::string, KernelTrace> kernels;
  /// Why some are left out, as a notice for the user. It is empty if none was to be traced.
  std::string notice;
};

/// `code` is the job's. Unless `mayRun`, it only looks in the cache.
JobTraces traceJob(const Context &context, const Job &job, DeviceCode code, const Strings &symbols,
                   bool mayRun);

} // namespace cuspill
