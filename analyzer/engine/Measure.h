// Measures single jobs again, outside the main analysis: without a register cap, or with a change.
#pragma once

#include "engine/Context.h"
#include "model/DeviceCode.h"
#include "model/Kernel.h"
#include "project/Job.h"
#include "support/Cache.h"

#include <set>

namespace cuspill {

/// A job's kernels by signature. They have only what ptxas tells.
using MeasuredKernels = std::map<std::string, TargetFacts>;

Expected<MeasuredKernels> measureJob(const Job &job, const Cache &cache);
/// The same for code that the job has given.
Expected<MeasuredKernels> measureCode(const Job &job, const DeviceCode &code);

/// If the kernel spills, this reads its SASS, so that the facts tell how much of that is in loops.
void findSpillsInLoops(const Context &context, const Job &job, DeviceCode code, TargetFacts &facts);

/// What ptxas gives the kernels with those signatures under another register cap, by signature. The
/// spills include the callees'. A cap of zero is none, and the kernels' launch bounds are ignored.
Expected<std::map<std::string, ResourceUsage>>
measureUnderCap(const Job &job, const std::set<std::string> &signatures, unsigned cap,
                const Cache &cache);

/// The same for the kernels of any PTX, by symbol.
Expected<std::map<std::string, ResourceUsage>> usagesUnderCap(const Job &job,
                                                              const DeviceCode &code,
                                                              const Strings &symbols, unsigned cap,
                                                              const Cache &cache);

/// Every file that the job reads, as its preprocessor spells it, made absolute.
Expected<Strings> filesReadBy(const Job &job, const Cache &cache);

} // namespace cuspill
