// Finds Clang's kernel for each of ptxas's. The two compilers mangle names differently.
#pragma once

#include "model/Measurement.h"

namespace cuspill {

/// For each measured kernel, its position among the estimated ones.
std::vector<std::optional<size_t>> pairKernels(llvm::ArrayRef<MeasuredKernel> measured,
                                               llvm::ArrayRef<EstimatedKernel> estimated);

} // namespace cuspill
