// The LLVM passes that optimise device code as nvcc does. Start at optimise().
#pragma once

#include "pressure/MathMode.h"
#include "support/Error.h"

namespace llvm {
class Module;
} // namespace llvm

namespace cuspill {

/// Links the libdevice bitcode at that path, and optimises the module, which must define a kernel.
/// The math routines that have a MathCost stay calls. It sets LLVM's process-wide options, so only
/// one thread may call it at a time.
Error optimise(llvm::Module &module, const std::string &libdevice, const MathMode &math);

} // namespace cuspill
