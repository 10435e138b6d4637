#pragma once

#include "pressure/SourceIndex.h"
#include "worker/Estimator.h"

namespace cuspill {

struct Frame {
  /// Variables in memory and runtime frames; spills come on top.
  unsigned bytes = 0;
  /// Of the arrays that ptxas is expected to keep in registers in spite of a run-time index.
  unsigned selectedWords = 0;
  /// Those in memory, then the largest of those that were promoted, since nvcc may decide
  /// otherwise.
  std::vector<LocalVariable> locals;
};

/// Of a kernel and the functions that it calls.
Frame frameOf(llvm::Function &kernel, SourceIndex &source, const MathMode &math);

} // namespace cuspill
