// LLVM's NVPTX target, and running passes with it. Start at targetMachineFor().
#pragma once

#include "support/Error.h"

#include <llvm/IR/PassManager.h>

#include <memory>

namespace llvm {
class PassBuilder;
class TargetMachine;
} // namespace llvm

namespace cuspill {

bool isDefinedKernel(const llvm::Function &function);

/// The target machine for the module's kernels, of which it must define one.
Expected<std::shared_ptr<llvm::TargetMachine>> targetMachineFor(const llvm::Module &module);

/// Adds passes to a pipeline.
using AddPasses = llvm::function_ref<Error(llvm::PassBuilder &, llvm::ModulePassManager &)>;

Error runPasses(llvm::Module &module, llvm::TargetMachine &machine, AddPasses add);

} // namespace cuspill
