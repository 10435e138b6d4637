// LLVM's -O3 pipeline, tuned to inline and unroll as nvcc does. Start at optimise().
#pragma once

#include "support/Error.h"

namespace llvm {
class Module;
} // namespace llvm

namespace cuspill {

/// Links the libdevice bitcode at that path, and optimises the module, which must define a kernel.
/// It sets LLVM's process-wide options, so only one thread may call it at a time.
Error optimise(llvm::Module &module, const std::string &libdevice);

} // namespace cuspill
