// Finds the setmaxnreg that governs each block of a function's IR. Start at budgetsOf().
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Function.h>

namespace cuspill {

struct BranchBudget {
  unsigned registers = 0;
  const llvm::Instruction *setAt = nullptr;
};

/// The budget at the end of each block that only one setmaxnreg count can reach.
llvm::DenseMap<const llvm::BasicBlock *, BranchBudget> budgetsOf(const llvm::Function &function);

} // namespace cuspill
