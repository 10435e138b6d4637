#include "pressure/Addresses.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/NVPTXAddrSpace.h>

namespace cuspill {
namespace {

constexpr unsigned sharedSpace = llvm::NVPTXAS::ADDRESS_SPACE_SHARED;

/// Computes the 32-bit offset in shared memory of generic pointers, each where it is defined.
class SharedOffsets {
public:
  explicit SharedOffsets(llvm::Function &function) : function(function) {}

  llvm::Value *of(llvm::Value *pointer) {
    if (llvm::Value *known = offsets.lookup(pointer))
      return known;
    auto *instruction = llvm::dyn_cast<llvm::Instruction>(pointer);
    llvm::IRBuilder<> builder(function.getContext());
    builder.SetInsertPoint(instruction ? *instruction->getInsertionPointAfterDef()
                                       : function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    llvm::Type *word = builder.getInt32Ty();
    if (auto *phi = llvm::dyn_cast<llvm::PHINode>(pointer)) {
      auto *merged =
          llvm::PHINode::Create(word, phi->getNumIncomingValues(), "", phi->getIterator());
      offsets[pointer] = merged;
      for (const auto [value, block] : llvm::zip(phi->incoming_values(), phi->blocks()))
        merged->addIncoming(of(value), block);
      return merged;
    }
    llvm::Value *offset = nullptr;
    if (auto *address = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer)) {
      llvm::Value *base = of(address->getPointerOperand());
      offset = builder.CreateAdd(
          base, builder.CreateZExtOrTrunc(
                    llvm::emitGEPOffset(&builder, function.getDataLayout(), address), word));
    } else if (auto *cast = llvm::dyn_cast<llvm::AddrSpaceCastInst>(pointer)) {
      offset = of(cast->getPointerOperand());
    } else {
      offset = builder.CreatePtrToInt(
          builder.CreatePointerBitCastOrAddrSpaceCast(pointer, builder.getPtrTy(sharedSpace)),
          word);
    }
    return offsets[pointer] = offset;
  }

private:
  llvm::Function &function;
  llvm::DenseMap<llvm::Value *, llvm::Value *> offsets;
};

/// Any other index than zero would be out of bounds.
void dropOnlyIndex(llvm::GetElementPtrInst &address) {
  const auto *array = llvm::dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObject(&address));
  const auto size = array ? array->getAllocationSize(address.getDataLayout()) : std::nullopt;
  if (!size)
    return;
  auto step = llvm::gep_type_begin(address);
  for (llvm::Use &index : address.indices()) {
    if (!llvm::isa<llvm::Constant>(index) &&
        step.getSequentialElementStride(address.getDataLayout()) == *size)
      index.set(llvm::Constant::getNullValue(index->getType()));
    ++step;
  }
}

} // namespace

llvm::PreservedAnalyses SimplifyAddresses::run(llvm::Function &function,
                                               llvm::FunctionAnalysisManager &) {
  // The address of a part of a __shared__ variable is a constant expression.
  std::vector<llvm::Constant *> variables;
  for (llvm::GlobalVariable &variable : function.getParent()->globals())
    if (variable.getAddressSpace() == sharedSpace)
      variables.push_back(&variable);
  llvm::convertUsersOfConstantsToInstructions(variables, &function);

  std::vector<llvm::PtrToIntInst *> conversions;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction))
      dropOnlyIndex(*address);
    else if (auto *conversion = llvm::dyn_cast<llvm::PtrToIntInst>(&instruction);
             conversion != nullptr && conversion->getPointerAddressSpace() == sharedSpace &&
             conversion->getType()->isIntegerTy())
      conversions.push_back(conversion);
  SharedOffsets offsets(function);
  for (llvm::PtrToIntInst *conversion : conversions)
    conversion->replaceAllUsesWith(
        llvm::IRBuilder<>(conversion)
            .CreateZExtOrTrunc(offsets.of(conversion->getPointerOperand()), conversion->getType()));
  return llvm::PreservedAnalyses::allInSet<llvm::CFGAnalyses>();
}

} // namespace cuspill
