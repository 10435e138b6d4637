#pragma once

#include "worker/Estimator.h"

#include <llvm/IR/Module.h>

namespace cuspill {

/// Links libdevice and optimises, inlining and unrolling as eagerly as nvcc does.
Error optimise(llvm::Module &module, const EstimateRequest &request);

} // namespace cuspill
