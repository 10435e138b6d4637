#include "pressure/RegisterAssignment.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/TargetTransformInfoImpl.h>
#include <llvm/Analysis/UniformityAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Support/NVPTXAddrSpace.h>

namespace cuspill {
namespace {

using namespace llvm::NVPTXAS;

bool isKernelParameter(const llvm::Value *value) {
  const auto *argument = llvm::dyn_cast<llvm::Argument>(value);
  return argument && argument->getParent()->getCallingConv() == llvm::CallingConv::PTX_Kernel;
}

/// Constant memory and by-value kernel parameters are both read from a constant bank.
bool readsConstantBank(const llvm::Value *value) {
  const auto *load = llvm::dyn_cast<llvm::LoadInst>(value);
  if (load == nullptr)
    return false;
  const llvm::Value *object = llvm::getUnderlyingObject(load->getPointerOperand());
  return object->getType()->getPointerAddressSpace() == ADDRESS_SPACE_CONST ||
         (isKernelParameter(object) && llvm::cast<llvm::Argument>(object)->hasByValAttr());
}

bool readsUniformSpecialRegister(const llvm::Value *value) {
  const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(value);
  StringRef name = call ? call->getCalledFunction()->getName() : "";
  return name.consume_front("llvm.nvvm.read.ptx.sreg.") &&
         (name.contains("ctaid") || name.starts_with("ntid") || name.contains("cluster") ||
          name == "warpsize");
}

/// Replaces NVPTX's own TTI, which treats every call as divergent, even the read of blockIdx.
class DivergenceSources final : public llvm::TargetTransformInfoImplBase {
public:
  explicit DivergenceSources(const llvm::DataLayout &layout)
      : TargetTransformInfoImplBase(layout) {}

  bool hasBranchDivergence(const llvm::Function * /*function*/) const override { return true; }

  llvm::InstructionUniformity getInstructionUniformity(const llvm::Value *value) const override {
    return diverges(value) ? llvm::InstructionUniformity::NeverUniform
                           : llvm::InstructionUniformity::Default;
  }

private:
  /// A load from global memory lands in a thread's registers even where its address is uniform.
  static bool diverges(const llvm::Value *value) {
    const auto *instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (instruction == nullptr)
      return !isKernelParameter(value);
    if (readsConstantBank(value) || readsUniformSpecialRegister(value))
      return false;
    if (const auto *call = llvm::dyn_cast<llvm::CallBase>(value)) {
      const llvm::Function *callee = call->getCalledFunction();
      return callee == nullptr || !callee->isIntrinsic() || call->isConvergent() ||
             call->arg_empty() || call->mayReadFromMemory();
    }
    return instruction->mayReadFromMemory();
  }
};

/// Whether ptxas folds the instruction into an addressing mode, or emits nothing for it.
bool isFolded(const llvm::Instruction &instruction) {
  if (const auto *address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction))
    return address->hasAllConstantIndices();
  return llvm::isa<llvm::BitCastInst, llvm::AddrSpaceCastInst, llvm::PtrToIntInst,
                   llvm::IntToPtrInst, llvm::FreezeInst, llvm::ZExtInst>(instruction);
}

bool isCheapInteger(const llvm::Instruction &instruction) {
  if (llvm::isa<llvm::GetElementPtrInst, llvm::SExtInst>(instruction))
    return true;
  return instruction.isBinaryOp() && instruction.getType()->isIntegerTy() &&
         !instruction.isIntDivRem();
}

unsigned registersFor(llvm::Type *type, const llvm::DataLayout &layout) {
  if (type->isVoidTy() || !type->isSized() || type->isIntegerTy(1))
    return 0;
  if (type->isStructTy()) {
    unsigned sum = 0;
    for (llvm::Type *member : type->subtypes())
      sum += registersFor(member, layout);
    return sum;
  }
  return llvm::divideCeil(layout.getTypeStoreSize(type).getFixedValue(), 4);
}

/// The results of a wgmma or a tcgen05.ld. Each is extracted and holds its own register, so the
/// tuple must not hold them a second time.
bool isAccumulatorTuple(const llvm::Instruction &instruction) {
  constexpr unsigned largestMmaResult = 8;
  return instruction.getType()->isStructTy() && llvm::isa<llvm::CallInst>(instruction) &&
         instruction.getType()->getStructNumElements() > largestMmaResult &&
         llvm::all_of(instruction.users(), llvm::IsaPred<llvm::ExtractValueInst>);
}

/// Shared, local and constant memory have 32-bit addresses.
bool is32BitPointer(const llvm::Value &pointer) {
  llvm::SmallVector<const llvm::Value *> objects;
  llvm::getUnderlyingObjects(&pointer, objects);
  return !objects.empty() && llvm::all_of(objects, [](const llvm::Value *object) {
    const unsigned space = object->getType()->getPointerAddressSpace();
    return llvm::isa<llvm::AllocaInst>(object) ||
           (space != ADDRESS_SPACE_GENERIC && space != ADDRESS_SPACE_GLOBAL);
  });
}

} // namespace

unsigned registersFor(const llvm::Value &value, const llvm::DataLayout &layout) {
  if (value.getType()->isPointerTy())
    return is32BitPointer(value) ? 1 : 2;
  return registersFor(value.getType(), layout);
}

ValueSet uniformValuesOf(llvm::Function &function) {
  llvm::FunctionAnalysisManager analyses;
  analyses.registerPass([] { return llvm::PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return llvm::DominatorTreeAnalysis(); });
  analyses.registerPass([] { return llvm::CycleAnalysis(); });
  analyses.registerPass([] { return llvm::UniformityInfoAnalysis(); });
  analyses.registerPass([] {
    return llvm::TargetIRAnalysis([](const llvm::Function &subject) {
      return llvm::TargetTransformInfo(
          std::make_unique<DivergenceSources>(subject.getDataLayout()));
    });
  });
  const llvm::UniformityInfo &uniformity =
      analyses.getResult<llvm::UniformityInfoAnalysis>(function);

  ValueSet uniform;
  for (const llvm::Value &instruction : llvm::instructions(function))
    if (uniformity.isUniform(&instruction))
      uniform.insert(&instruction);
  return uniform;
}

RegisterAssignment::RegisterAssignment(const llvm::Function &function, const ValueSet &uniform,
                                       const Architecture &arch, RematPolicy remat)
    : arch(arch), remat(remat) {
  for (const llvm::Argument &argument : function.args())
    if (!isKernelParameter(&argument))
      storage[&argument] = &argument;
  // In reverse post-order an operand comes before its user, except in a phi.
  for (const llvm::BasicBlock *block : llvm::ReversePostOrderTraversal(&function))
    for (const llvm::Instruction &instruction : *block)
      if (!instruction.getType()->isVoidTy() && !llvm::isa<llvm::AllocaInst>(instruction))
        classify(instruction, uniform.contains(&instruction));
}

void RegisterAssignment::classify(const llvm::Instruction &instruction, bool uniform) {
  const llvm::DataLayout &layout = instruction.getDataLayout();
  if (isAccumulatorTuple(instruction))
    return;
  const bool rematerialises = remat != RematPolicy::None;
  if (uniform) {
    const bool fitsUniformRegister =
        arch.hasUniformRegisters() && instruction.getType()->isIntOrPtrTy();
    if (readsUniformSpecialRegister(&instruction) || readsConstantBank(&instruction) ||
        (fitsUniformRegister && rematerialises))
      return;
  }
  if (isFolded(instruction) || (rematerialises && isCheapInteger(instruction))) {
    llvm::SmallPtrSet<const llvm::Value *, 2> inputs;
    for (const llvm::Value *operand : instruction.operand_values())
      if (const llvm::Value *source = storageOf(operand))
        inputs.insert(source);
    const llvm::Value *input = inputs.empty() ? nullptr : *inputs.begin();
    const bool profitable =
        input == nullptr || registersFor(*input, layout) <= registersFor(instruction, layout);
    if (inputs.size() <= 1 && profitable) {
      storage[&instruction] = input;
      deferred.insert(&instruction);
      return;
    }
  }
  storage[&instruction] = &instruction;
}

} // namespace cuspill
