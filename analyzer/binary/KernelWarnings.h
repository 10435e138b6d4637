// Decides which kernels each of the compilers' messages is about, and which line causes it.
#pragma once

#include "binary/CallGraph.h"

namespace cuspill {

/// Returns the warnings of each graph's kernel. A message that cannot be narrowed down goes to all
/// of them, marked as not attributed.
std::vector<std::vector<CompilerWarning>> warningsByKernel(llvm::ArrayRef<CompilerMessage> messages,
                                                           llvm::ArrayRef<CallGraph> graphs);

} // namespace cuspill
