#include "pressure/Budgets.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>

namespace cuspill {
namespace {

/// The count is in the text of the asm, or is its operand or the intrinsic's.
unsigned countSetBy(const llvm::Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call == nullptr)
    return 0;
  const auto *assembly = llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand());
  const llvm::StringRef text =
      assembly ? llvm::StringRef(assembly->getAsmString()) : call->getCalledOperand()->getName();
  if (!text.contains("setmaxnreg"))
    return 0;
  unsigned count = 0;
  if (!text.split(".u32").second.ltrim().consumeInteger(0, count) || call->arg_empty())
    return count;
  const auto *constant = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(0));
  return constant ? constant->getLimitedValue(UINT16_MAX) : 0;
}

} // namespace

llvm::DenseMap<const llvm::BasicBlock *, BranchBudget> budgetsOf(const llvm::Function &function) {
  llvm::DenseMap<const llvm::BasicBlock *, BranchBudget> own;
  for (const llvm::BasicBlock &block : function)
    for (const llvm::Instruction &instruction : block)
      if (const unsigned count = countSetBy(instruction))
        own[&block] = {count, &instruction};
  if (own.empty())
    return own;

  llvm::DenseMap<const llvm::BasicBlock *, BranchBudget> atEnd;
  std::vector<std::pair<const llvm::BasicBlock *, BranchBudget>> pending{{&function.front(), {}}};
  while (!pending.empty()) {
    const auto [block, incoming] = pending.back();
    pending.pop_back();
    const BranchBudget budget = own.contains(block) ? own[block] : incoming;
    const auto [entry, added] = atEnd.try_emplace(block, budget);
    if (!added && (entry->second.registers == budget.registers || entry->second.registers == 0))
      continue;
    entry->second = added ? budget : BranchBudget{};
    for (const llvm::BasicBlock *successor : llvm::successors(block))
      pending.emplace_back(successor, entry->second);
  }
  for (const llvm::BasicBlock &block : function)
    if (atEnd.lookup(&block).registers == 0)
      atEnd.erase(&block);
  return atEnd;
}

} // namespace cuspill
