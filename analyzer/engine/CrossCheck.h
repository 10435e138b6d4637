// Joins Clang's estimates with ptxas's measurements, kernel by kernel. Start at crossCheck().
#pragma once

#include "model/Kernel.h"

namespace cuspill {

/// What the two sides gave for one file on one target. A side that did not run, or failed, is
/// absent.
struct TargetResult {
  Target target;
  /// From -maxrregcount, or zero.
  unsigned maxRegisters = 0;
  PtxasLimits ptxas;
  std::optional<std::vector<EstimatedKernel>> estimated;
  std::optional<std::vector<MeasuredKernel>> measured;
};

/// Joins the estimates and measurements of all targets, kernel by kernel. Where there is a
/// measurement, ptxas decides which kernels exist and which variables are in memory. Only the names
/// in a kernel's id are filled in, and each kernel is still at its own definition. `source` is the
/// file that was compiled.
std::vector<Kernel> crossCheck(llvm::ArrayRef<TargetResult> results, StringRef source = "");

/// The variables behind the measured slots, named from the estimate where it has them.
std::vector<LocalVariable> confirmedVariables(llvm::ArrayRef<FrameSlot> frame,
                                              llvm::ArrayRef<LocalVariable> candidates);

} // namespace cuspill
