// Gives a module the toolkit's math library, and the meaning that nvcc's math flags give its
// arithmetic. Start at linkLibdevice().
#pragma once

#include "pressure/MathMode.h"
#include "support/Error.h"

namespace llvm {
class Module;
} // namespace llvm

namespace cuspill {

/// Defines the libdevice functions that the module declares, from the bitcode at that path, and
/// applies the mode to every function. It sets LLVM's process-wide options, so a process may use
/// only one mode.
Error linkLibdevice(llvm::Module &module, const std::string &path, const MathMode &math);

} // namespace cuspill
