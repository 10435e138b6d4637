#include "pressure/Copies.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

namespace cuspill {
namespace {

constexpr uint64_t widestAccess = 16;
/// nvcc copies anything longer in a loop.
constexpr uint64_t mostAccesses = 128;

llvm::Type *typeOfWidth(uint64_t bytes, llvm::IRBuilder<> &builder) {
  if (bytes <= 4)
    return builder.getIntNTy(8 * bytes);
  return llvm::FixedVectorType::get(builder.getInt32Ty(), bytes / 4);
}

bool expand(llvm::MemIntrinsic &call) {
  auto *copy = llvm::dyn_cast<llvm::MemTransferInst>(&call);
  const auto *length = llvm::dyn_cast<llvm::ConstantInt>(call.getLength());
  const auto *fill = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(1));
  const llvm::Align to = std::max(call.getDestAlign().valueOrOne(),
                                  llvm::getKnownAlignment(call.getRawDest(), call.getDataLayout()));
  const llvm::Align from = copy ? copy->getSourceAlign().valueOrOne() : to;
  const uint64_t widest = std::min({to.value(), from.value(), widestAccess});
  if (length == nullptr || (copy == nullptr && (fill == nullptr || !fill->isZero())) ||
      length->getZExtValue() > widest * mostAccesses)
    return false;

  llvm::IRBuilder<> builder(&call);
  std::vector<std::pair<uint64_t, llvm::Value *>> parts;
  for (uint64_t offset = 0, width = widest; offset < length->getZExtValue(); offset += width) {
    width = std::min(width, llvm::bit_floor(length->getZExtValue() - offset));
    llvm::Type *type = typeOfWidth(width, builder);
    llvm::Value *value = llvm::Constant::getNullValue(type);
    if (copy != nullptr)
      value = builder.CreateAlignedLoad(
          type,
          builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), copy->getRawSource(), offset),
          llvm::commonAlignment(from, offset), call.isVolatile());
    parts.emplace_back(offset, value);
  }
  for (const auto &[offset, value] : parts)
    builder.CreateAlignedStore(
        value, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), call.getRawDest(), offset),
        llvm::commonAlignment(to, offset), call.isVolatile());
  call.eraseFromParent();
  return true;
}

bool storeInitialiser(llvm::MemCpyInst &copy) {
  constexpr uint64_t mostBytes = 8192;
  auto *initialiser = llvm::dyn_cast<llvm::GlobalVariable>(copy.getSource()->stripPointerCasts());
  const auto *length = llvm::dyn_cast<llvm::ConstantInt>(copy.getLength());
  if (initialiser == nullptr || !initialiser->isConstant() || !initialiser->hasPrivateLinkage() ||
      length == nullptr || length->getZExtValue() > mostBytes ||
      !llvm::isa<llvm::AllocaInst>(copy.getDest()))
    return false;
  llvm::Type *type = initialiser->getValueType();
  while (type->isArrayTy())
    type = type->getArrayElementType();
  if (type == initialiser->getValueType())
    return false;
  llvm::IRBuilder<> builder(&copy);
  const llvm::Align alignment = copy.getDestAlign().valueOrOne();
  if (!type->isSingleValueType())
    type = builder.getIntNTy(8 * std::min<uint64_t>(alignment.value(), 4));
  const llvm::DataLayout &layout = copy.getDataLayout();
  std::vector<llvm::Constant *> values;
  const uint64_t width = layout.getTypeAllocSize(type);
  for (uint64_t offset = 0; offset < length->getZExtValue(); offset += width)
    values.push_back(llvm::ConstantFoldLoadFromConst(initialiser->getInitializer(), type,
                                                     llvm::APInt(64, offset), layout));
  if (llvm::is_contained(values, nullptr) || length->getZExtValue() % width != 0)
    return false;
  for (const auto [at, value] : llvm::enumerate(values))
    builder.CreateAlignedStore(value,
                               builder.CreateConstInBoundsGEP1_64(type, copy.getRawDest(), at),
                               llvm::commonAlignment(alignment, at * width));
  copy.eraseFromParent();
  return true;
}

template <class Call>
llvm::PreservedAnalyses rewriteEach(llvm::Function &function, bool (*rewrite)(Call &)) {
  bool changed = false;
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(function)))
    if (auto *call = llvm::dyn_cast<Call>(&instruction))
      changed |= rewrite(*call);
  return changed ? llvm::PreservedAnalyses::none() : llvm::PreservedAnalyses::all();
}

} // namespace

llvm::PreservedAnalyses VectorCopies::run(llvm::Function &function,
                                          llvm::FunctionAnalysisManager &) {
  // nvcc aligns an array for vector accesses, and ptxas turns no array that has one into selects.
  for (llvm::Instruction &instruction : function.getEntryBlock())
    if (auto *array = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      if (const auto size = array->getAllocationSize(array->getDataLayout());
          size && *size % widestAccess == 0)
        array->setAlignment(std::max(array->getAlign(), llvm::Align(widestAccess)));
  return rewriteEach(function, expand);
}

llvm::PreservedAnalyses StoreInitialisers::run(llvm::Function &function,
                                               llvm::FunctionAnalysisManager &) {
  return rewriteEach(function, storeInitialiser);
}

} // namespace cuspill
