// Replaces the model's figures in a job's estimates with those that ptxas gives LLVM's PTX. Start
// at estimateAssembled().
#pragma once

#include "engine/Context.h"
#include "engine/Depth.h"

namespace cuspill {

struct AssembledFile {
  FileEstimate file;
  /// The symbols of the kernels that keep the model's figures because they cannot be assembled.
  Strings rejected;
  /// Some kernels have the model's figures only because of the pace.
  bool unfinished = false;
};

/// Only the kernels whose IR has changed are lowered, and of those only the ones whose PTX has
/// changed are assembled.
Expected<AssembledFile> estimateAssembled(const Context &context, const Job &job,
                                          EstimateOptions options, llvm::ArrayRef<Buffer> buffers);

/// LLVM's PTX for all of the job's kernels that it can lower, with their estimates.
Expected<std::pair<std::string, std::vector<EstimatedKernel>>>
estimatedPtxOf(const Context &context, const Job &job);

/// What ptxas has given one kernel.
struct AssembledFigures {
  /// Zero if the kernel was rejected.
  unsigned registers = 0;
  unsigned stackBytes = 0;
  /// As TargetFacts::spillBytes().
  unsigned spillBytes = 0;
  unsigned cap = 0;
  /// The sizes of the stack frame's objects that are variables.
  unsigned variableBytes = 0;
  /// Why it was rejected.
  std::string reason;
};
inline auto fields(AssembledFigures &v) {
  return std::tie(v.registers, v.stackBytes, v.spillBytes, v.cap, v.variableBytes, v.reason);
}

Estimate withAssembledFigures(Estimate model, const AssembledFigures &figures);

} // namespace cuspill
