// Predicts a kernel's stack frame: which variables stay in local memory, and what keeps each of
// them there. Start at frameOf().
#pragma once

#include "model/Estimate.h"
#include "pressure/MathMode.h"
#include "pressure/SourceIndex.h"

namespace cuspill {

struct Frame {
  /// The size of the variables in local memory and of the runtime frames. It excludes spills.
  unsigned bytes = 0;
  /// The size, in 32-bit words, of the arrays whose run-time indices ptxas is expected to turn into
  /// selects, so that they stay in registers.
  unsigned selectedWords = 0;
  /// It calls a function that the module does not define, such as printf.
  bool callsExternal = false;
  /// The variables in local memory, then the largest ones that LLVM promoted to registers, since
  /// nvcc may not promote them.
  std::vector<LocalVariable> locals;
};

/// Covers the kernel and the functions that it calls.
Frame frameOf(llvm::Function &kernel, SourceIndex &source, const MathMode &math);

} // namespace cuspill
