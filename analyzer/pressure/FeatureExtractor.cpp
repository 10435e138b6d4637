#include "pressure/FeatureExtractor.h"

#include "pressure/SchedulingPolicy.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace cuspill {
namespace {

class FeatureExtractor {
public:
  FeatureExtractor(const MathMode &math, Features &features) : math(math), features(features) {}

  void run(llvm::Function &kernel) {
    functions.insert(&kernel);
    // NOLINTNEXTLINE(modernize-loop-convert): the loop appends to the list
    for (size_t at = 0; at < functions.size(); ++at) {
      const llvm::DominatorTree dominators(*functions[at]);
      const llvm::LoopInfo loops(dominators);
      for (const llvm::BasicBlock &block : *functions[at])
        addBlock(block, loops.getLoopFor(&block));
      for (const llvm::Loop *loop : loops.getLoopsInPreorder())
        addLoop(*loop);
    }
  }

private:
  void addBlock(const llvm::BasicBlock &block, const llvm::Loop *loop) {
    const auto loaded = [&] {
      return features[Feature::GlobalLoads] + features[Feature::SharedLoads];
    };
    const unsigned before = loaded();
    for (const llvm::Instruction &instruction : block) {
      addOperation(instruction);
      addMemory(instruction, loop != nullptr);
    }
    loads[&block] = loaded() - before;
    ++features[Feature::Blocks];
    features[Feature::Instructions] += block.size();
    features.raise(Feature::LargestBlock, block.size());
    features.raise(Feature::MostLoadsInBlock, loads[&block]);
  }

  void addLoop(const llvm::Loop &loop) {
    ++features[Feature::Loops];
    features.raise(Feature::LoopDepth, loop.getLoopDepth());
    if (!loop.isInnermost())
      return;
    unsigned size = 0;
    unsigned words = 0;
    for (const llvm::BasicBlock *block : loop.blocks()) {
      size += block->size();
      words += loads[block];
    }
    features.raise(Feature::LargestInnerLoop, size);
    features.raise(Feature::InnerLoopLoads, words);
    // nvcc and ptxas unroll a short, straight loop more than LLVM does.
    constexpr unsigned maxUnrolledSize = 100;
    if (loop.getNumBlocks() > 1 || size > maxUnrolledSize ||
        llvm::hasUnrollTransformation(&loop) == llvm::TM_SuppressedByUser)
      return;
    const unsigned stores = llvm::count_if(*loop.getHeader(), llvm::IsaPred<llvm::StoreInst>);
    features.raise(Feature::UnrollableLoads, words);
    features.raise(Feature::UnrollableStores, stores);
    // LLVM does not unroll a loop with a run-time stride, whose trip count needs a division.
    for (const llvm::PHINode &counter : loop.getHeader()->phis()) {
      using namespace llvm::PatternMatch;
      llvm::Value *stride = nullptr;
      if (match(counter.getIncomingValueForBlock(loop.getHeader()),
                m_c_Add(m_Specific(&counter), m_Value(stride))) &&
          loop.isLoopInvariant(stride) && !llvm::isa<llvm::Constant>(stride))
        features.raise(Feature::StridedAccesses, words + stores);
    }
  }

  void addConstant(const llvm::Value &value, unsigned words, bool inLoop) {
    features[Feature::Constants] += constants.insert(&value).second ? words : 0;
    features[Feature::ConstantsInLoops] +=
        inLoop && constantsInLoops.insert(&value).second ? words : 0;
  }

  void addMemory(const llvm::Instruction &instruction, bool inLoop) {
    const llvm::DataLayout &layout = instruction.getDataLayout();
    for (const llvm::Value *operand : instruction.operand_values()) {
      const auto *load = llvm::dyn_cast<llvm::LoadInst>(operand);
      if (llvm::isa<llvm::Argument>(operand) ||
          (load && memorySpaceOf(*load->getPointerOperand()) == MemorySpace::Constant))
        addConstant(*operand, registersFor(*operand, layout), inLoop);
    }
    const llvm::Value *address = llvm::getLoadStorePointerOperand(&instruction);
    if (address == nullptr)
      return;
    const MemorySpace memory = memorySpaceOf(*address);
    if (const auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
      features[Feature::Stores] += registersFor(*store->getValueOperand(), layout);
    else if (memory != MemorySpace::Constant)
      features[memory == MemorySpace::Shared ? Feature::SharedLoads : Feature::GlobalLoads] +=
          registersFor(instruction, layout);
    const auto *array = llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(address, 0));
    if (memory == MemorySpace::Shared && array != nullptr && sharedArrays.insert(array).second)
      features[Feature::SharedBytes] += layout.getTypeAllocSize(array->getValueType());
  }

  void addOperation(const llvm::Instruction &instruction) {
    const llvm::Type *type = instruction.getType();
    if (const auto cost = mathCostOf(instruction, math)) {
      ++features[Feature::Routines];
      features.raise(Feature::LargestRoutine, cost->registers);
    } else if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
      addCall(*call);
    }
    if (llvm::isa<llvm::BinaryOperator, llvm::CallBase>(instruction)) {
      features[Feature::Floats] += type->isFloatTy() ? 1 : 0;
      features[Feature::Doubles] += type->isDoubleTy() ? 1 : 0;
      features[Feature::WideIntegers] += type->isIntegerTy(64) ? 1 : 0;
    }
    features[Feature::Divisions] +=
        instruction.isIntDivRem() && !llvm::isa<llvm::Constant>(instruction.getOperand(1)) ? 1 : 0;
    features[Feature::Atomics] += instruction.isAtomic() ? 1 : 0;
    features[Feature::Compares] += llvm::isa<llvm::CmpInst>(instruction) ? 1 : 0;
  }

  void addCall(const llvm::CallBase &call) {
    const auto *assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand());
    const StringRef text =
        assembly ? StringRef(assembly->getAsmString()) : call.getCalledOperand()->getName();
    const bool builtIn = assembly != nullptr || llvm::isa<llvm::IntrinsicInst>(call);
    if (llvm::Function *callee = outOfLineCallee(call)) {
      ++features[Feature::Calls];
      functions.insert(callee);
    } else if (!builtIn) {
      features[Feature::ExternalCalls] += isCostedByTable(text) ? 0 : 1;
    } else if (text.contains("mma.")) {
      ++features[Feature::MatrixOperations];
    } else if (text.contains("bar.") || text.contains("barrier")) {
      ++features[Feature::Barriers];
    } else if (text.contains("tex.") || text.contains("tld4") || text.contains("suld.")) {
      ++features[Feature::Textures];
    } else if (assembly != nullptr) {
      ++features[Feature::Assembly];
    }
  }

  const MathMode &math;
  Features &features;
  llvm::SetVector<llvm::Function *> functions;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> loads;
  ValueSet constants;
  ValueSet constantsInLoops;
  ValueSet sharedArrays;
};

} // namespace

Features extractFeatures(llvm::Function &kernel, PressureAnalysis &pressure, const MathMode &math) {
  Features features;
  const FunctionPressure &tight = pressure.of(kernel, RematPolicy::Full);
  features[Feature::Tight] = tight.peak.registers;
  features[Feature::TightWithoutMath] = tight.peak.withoutMath;
  features[Feature::TightLate] = tight.late;
  features[Feature::TightEarly] = tight.early;
  features[Feature::TightAcrossBlocks] = tight.acrossBlocks;
  features[Feature::TightInLoops] = tight.inLoops;
  features[Feature::Recomputing] =
      pressure.of(kernel, RematPolicy::NoUniformRegisters).peak.registers;
  const FunctionPressure &eager = pressure.of(kernel, RematPolicy::None);
  features[Feature::Eager] = eager.peak.registers;
  features[Feature::EagerWithoutMath] = eager.peak.withoutMath;
  features[Feature::EagerLate] = eager.late;
  features[Feature::EagerEarly] = eager.early;
  features[Feature::EagerEarlyGlobal] = eager.earlyGlobal;
  features[Feature::EagerAcrossBlocks] = eager.acrossBlocks;
  FeatureExtractor(math, features).run(kernel);
  return features;
}

} // namespace cuspill
