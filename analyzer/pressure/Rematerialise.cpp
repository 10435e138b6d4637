#include "pressure/Rematerialise.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace cuspill {
namespace {

/// The one operand that is not a constant, if the instruction is a cheap integer operation.
llvm::Value *baseOf(const llvm::Instruction &instruction) {
  using llvm::Instruction;
  const bool cheap = instruction.getType()->isIntOrPtrTy() &&
                     !instruction.getType()->isIntegerTy(1) &&
                     (llvm::isa<llvm::GetElementPtrInst>(instruction) ||
                      llvm::is_contained({Instruction::Add, Instruction::Or, Instruction::Xor},
                                         instruction.getOpcode()));
  return cheap && llvm::all_of(llvm::drop_begin(instruction.operand_values()),
                               llvm::IsaPred<llvm::Constant>)
             ? instruction.getOperand(0)
             : nullptr;
}

bool isUseInLaterLoop(const llvm::Use &use, const llvm::LoopInfo &loops) {
  const auto *user = llvm::cast<llvm::Instruction>(use.getUser());
  const llvm::Loop *loop = loops.getLoopFor(user->getParent());
  return loop != nullptr && !llvm::isa<llvm::PHINode>(user) && loop->isLoopInvariant(use.get());
}

void copyToUses(llvm::Instruction &value, const llvm::LoopInfo &loops) {
  for (llvm::Use &use : llvm::make_early_inc_range(value.uses()))
    if (isUseInLaterLoop(use, loops)) {
      llvm::Instruction *copy = value.clone();
      copy->insertBefore(llvm::cast<llvm::Instruction>(use.getUser())->getIterator());
      use.set(copy);
    }
}

} // namespace

llvm::PreservedAnalyses Rematerialise::run(llvm::Function &function,
                                           llvm::FunctionAnalysisManager &analyses) {
  const llvm::LoopInfo &loops = analyses.getResult<llvm::LoopAnalysis>(function);
  const auto isInLoop = [&](const llvm::Use &use) { return isUseInLaterLoop(use, loops); };
  llvm::MapVector<llvm::Value *, std::vector<llvm::Instruction *>> byBase;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (llvm::Value *base = baseOf(instruction);
        base != nullptr && llvm::any_of(instruction.uses(), isInLoop))
      byBase[base].push_back(&instruction);
  // A value's base may be such a value too, and follows it into the loop.
  for (const auto &values : llvm::make_second_range(llvm::reverse(byBase)))
    if (values.size() > 1)
      for (llvm::Instruction *value : values)
        copyToUses(*value, loops);
  return llvm::PreservedAnalyses::allInSet<llvm::CFGAnalyses>();
}

} // namespace cuspill
