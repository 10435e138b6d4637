// The entry point of this component: from a module of unoptimised NVPTX IR to each kernel's
// registers, stack frame and causes. Start at estimateKernels().
#pragma once

#include "model/Target.h"
#include "pressure/KnownKernel.h"
#include "pressure/MathMode.h"

namespace llvm {
class Module;
} // namespace llvm

namespace cuspill {

struct PressureOptions {
  /// The path of the toolkit's libdevice bitcode.
  std::string libdevice;
  Arch arch;
  MathMode math;
  /// The value of -maxrregcount, or zero.
  unsigned maxRegisters = 0;
  /// Whether to fill in each estimate's profile.
  bool detailed = false;
  PtxasLimits ptxas;
  /// As in CodeOptions.
  bool restrictsPointers = false;
  bool keepsCode = false;
};

struct ModuleEstimate {
  std::vector<KnownKernel> kernels;
  /// Empty unless it was asked for.
  OptimisedCode code;
};

/// Optimises the module in place, and returns one estimate for each of `kernels`, in their order.
/// Only their symbols and bounds are read. A kernel whose key is in `known` takes that estimate and
/// is not optimised.
Expected<ModuleEstimate> estimateKernels(llvm::Module &module,
                                         llvm::ArrayRef<EstimatedKernel> kernels,
                                         llvm::ArrayRef<KnownKernel> known,
                                         const PathContext &paths, const PressureOptions &options);

} // namespace cuspill
