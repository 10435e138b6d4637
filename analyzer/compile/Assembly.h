// Runs ptxas incrementally, reusing the cached log of unchanged kernels. Start at assemble().
#pragma once

#include "project/Job.h"
#include "support/Cache.h"

namespace cuspill {

enum class AssemblyOf : uint8_t {
  /// The build's own PTX. A kernel that spills is always assembled, since its lines come from the
  /// cubin.
  Build,
  /// LLVM's PTX for an estimate. It may have only some of the file's kernels.
  Estimate,
};

/// Runs ptxas on only those kernels that changed since the job's earlier runs, and returns the log
/// for all kernels. If no kernel needs assembling, no cubin is written.
Expected<std::string> assemble(const Job &job, StringRef ptx, Process ptxas, const Cache &cache,
                               AssemblyOf purpose);

/// Assembles LLVM's PTX with the options that the build gives ptxas, and returns the log.
Expected<std::string> assembleEstimate(const Job &job, StringRef ptx, const Cache &cache);

/// cuspill reads the warnings of ptxas itself, so it leaves out such an option.
bool hidesOrEscalatesWarnings(StringRef option);

/// The newest PTX ISA that the toolkit's ptxas reads, such as 87 for 8.7.
Expected<unsigned> newestPtxIsa(const Toolchain &toolchain);

} // namespace cuspill
