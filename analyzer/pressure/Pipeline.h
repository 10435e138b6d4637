// LLVM's -O3 pipeline, tuned to inline and unroll as nvcc does. Start at optimise().
#pragma once

#include "worker/Estimator.h"

#include <llvm/IR/Module.h>

namespace cuspill {

/// Links libdevice and optimises, inlining and unrolling as eagerly as nvcc does.
Error optimise(llvm::Module &module, const EstimateRequest &request);

} // namespace cuspill
