// Passes that replace calls of memcpy and memset with the loads and stores that nvcc makes of them.
#pragma once

#include <llvm/IR/PassManager.h>

namespace cuspill {

/// nvcc copies an aligned struct, such as a float4, with vector accesses, and LLVM's back end eight
/// bytes at a time. This pass expands each short copy into the widest accesses that are aligned.
struct VectorCopies : llvm::PassInfoMixin<VectorCopies> {
  static llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &);
};

/// nvcc builds a local array of constants on the stack, where LLVM would read it from its
/// initialiser in global memory. This pass turns such an initialiser into stores.
struct StoreInitialisers : llvm::PassInfoMixin<StoreInitialisers> {
  static llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &);
};

} // namespace cuspill
