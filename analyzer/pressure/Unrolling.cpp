#include "pressure/Unrolling.h"

#include "support/Text.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

namespace cuspill {
namespace {

// The limits are what nvcc does to loops of rising size. They count instructions after unrolling.
constexpr uint64_t fullLimit = 450;
constexpr uint64_t partialLimit = 200;
constexpr uint64_t pragmaLimit = 32768;
constexpr unsigned loadSize = 3;
constexpr unsigned storeSize = 2;
/// A loop that indexes a local array gets this limit for each element, up to that many.
constexpr uint64_t limitPerElement = 400;
constexpr uint64_t mostArrayFactor = 6;
/// With a pragma, a loop that can leave early is unrolled if it has at most this many iterations.
constexpr unsigned mostBoundedTrips = 64;
/// The copies of a loop with a run-time trip count.
constexpr unsigned usualCount = 4;

bool isBlackwellOrLater(const llvm::Function &function) {
  StringRef name = function.getFnAttribute("target-cpu").getValueAsString();
  unsigned number = 0;
  return name.consume_front("sm_") && !name.consumeInteger(10, number) && number >= 100;
}

struct Pragma {
  bool forbids = false;
  bool asks = false;
  /// Zero if it gives none.
  unsigned count = 0;

  explicit Pragma(const llvm::Loop &loop)
      : forbids(llvm::hasUnrollTransformation(&loop) == llvm::TM_SuppressedByUser),
        asks(llvm::hasUnrollTransformation(&loop) == llvm::TM_ForcedByUser),
        count(llvm::getIntLoopAttribute(&loop, "llvm.loop.unroll.count")) {}
};

using VectorBases = llvm::SmallDenseSet<std::pair<const llvm::Value *, unsigned>>;

/// Whether the instruction is a later part of a vector access, which counts as one instruction.
bool joinsVector(const llvm::Instruction &instruction, VectorBases &bases) {
  constexpr uint64_t vectorBytes = 16;
  const llvm::Value *address = llvm::getLoadStorePointerOperand(&instruction);
  if (address == nullptr)
    return false;
  const std::pair base(address->stripInBoundsConstantOffsets(), instruction.getOpcode());
  if (llvm::getLoadStoreAlignment(&instruction).value() < vectorBytes)
    return bases.contains(base);
  bases.insert(base);
  return false;
}

class Unroller {
public:
  Unroller(llvm::Function &function, llvm::FunctionAnalysisManager &analyses)
      : loops(analyses.getResult<llvm::LoopAnalysis>(function)),
        evolution(analyses.getResult<llvm::ScalarEvolutionAnalysis>(function)),
        dominators(analyses.getResult<llvm::DominatorTreeAnalysis>(function)),
        assumptions(analyses.getResult<llvm::AssumptionAnalysis>(function)),
        target(analyses.getResult<llvm::TargetIRAnalysis>(function)), remarks(&function),
        newer(isBlackwellOrLater(function)) {
    for (llvm::Loop *loop : llvm::to_vector(loops))
      llvm::simplifyLoop(loop, &dominators, &loops, &evolution, &assumptions, nullptr, false);
    for (llvm::Loop *loop : loops)
      llvm::formLCSSARecursively(*loop, dominators, &loops, &evolution);
  }

  /// The copies of an inner loop may get constant trip counts, so they are visited again.
  void unrollFully() {
    for (bool again = true; std::exchange(again, false);)
      for (llvm::Loop *loop : innermostFirst())
        if (const unsigned trips = tripsToUnroll(*loop)) {
          const bool nests = !loop->isInnermost();
          again |= unroll(*loop, trips, /*withRemainder=*/false, /*force=*/false) ==
                       llvm::LoopUnrollResult::FullyUnrolled &&
                   nests;
        }
  }

  void unrollPartly() {
    for (llvm::Loop *loop : innermostFirst()) {
      const auto [count, isFinal] = partialUnrollOf(*loop);
      if (count < 2)
        continue;
      const bool needsRemainder = evolution.getSmallConstantTripCount(loop) == 0 &&
                                  evolution.getSmallConstantTripMultiple(loop) % count != 0;
      const auto result = unroll(*loop, count, needsRemainder, /*force=*/Pragma(*loop).count != 0);
      if (result == llvm::LoopUnrollResult::PartiallyUnrolled && isFinal)
        loop->setLoopAlreadyUnrolled();
    }
  }

private:
  std::vector<llvm::Loop *> innermostFirst() const {
    const auto all = loops.getLoopsInPreorder();
    return {all.rbegin(), all.rend()};
  }

  /// What is constant in each copy costs nothing after a full unroll.
  bool foldsAway(llvm::Instruction &instruction, const llvm::Loop &loop) const {

    const auto isKnown = [&](llvm::Value *value) {
      if (!evolution.isSCEVable(value->getType()))
        return false;
      const auto *step = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(value));
      return llvm::isa<llvm::Constant>(value) ||
             (step != nullptr && step->getLoop() == &loop &&
              llvm::all_of(step->operands(), llvm::IsaPred<llvm::SCEVConstant>));
    };
    return llvm::isa<llvm::BinaryOperator, llvm::CmpInst, llvm::CastInst>(instruction) &&
           llvm::all_of(instruction.operand_values(), isKnown);
  }

  static unsigned sizeOf(const llvm::Instruction &instruction) {
    if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
      if (const auto *intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(call))
        return intrinsic->isAssumeLikeIntrinsic() ? 0 : 1;
      const llvm::Function *callee = call->getCalledFunction();
      return callee
                 ? callee->getFnAttributeAsParsedInteger(inlinedSizeAttribute, 1 + call->arg_size())
                 : 1;
    }

    if (const llvm::Value *address = llvm::getLoadStorePointerOperand(&instruction);
        address != nullptr && !llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(address)))
      return llvm::isa<llvm::LoadInst>(instruction) ? loadSize : storeSize;
    return llvm::isa<llvm::PHINode, llvm::BranchInst, llvm::GetElementPtrInst, llvm::BitCastInst,
                     llvm::TruncInst, llvm::FreezeInst, llvm::AddrSpaceCastInst>(instruction)
               ? 0
               : 1;
  }

  uint64_t sizeOf(const llvm::Loop &loop, bool afterFullUnroll) const {
    uint64_t size = 0;
    VectorBases vectors;
    for (llvm::BasicBlock *block : loop.blocks())
      for (llvm::Instruction &instruction : *block)
        if (!joinsVector(instruction, vectors) &&
            !(afterFullUnroll && foldsAway(instruction, loop)))
          size += sizeOf(instruction);
    return std::max<uint64_t>(size, 1);
  }

  static uint64_t arrayFactorOf(const llvm::Loop &loop) {
    uint64_t factor = 1;
    for (const llvm::BasicBlock *block : loop.blocks())
      for (const llvm::Instruction &instruction : *block)
        if (llvm::isa<llvm::GetElementPtrInst>(instruction) &&
            !loop.hasLoopInvariantOperands(&instruction))
          if (const auto *array =
                  llvm::dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObject(&instruction))) {
            const llvm::Type *type = array->getAllocatedType();
            uint64_t elements = type->isArrayTy() ? 1 : mostArrayFactor;
            for (; type->isArrayTy(); type = type->getArrayElementType())
              elements *= type->getArrayNumElements();
            factor = std::max(factor, std::min(elements, mostArrayFactor));
          }
    return factor;
  }

  /// Zero if the loop is not to be unrolled fully.
  unsigned tripsToUnroll(const llvm::Loop &loop) const {
    const Pragma pragma(loop);
    if (pragma.forbids)
      return 0;
    unsigned trips = evolution.getSmallConstantTripCount(&loop);
    if (const unsigned most = evolution.getSmallConstantMaxTripCount(&loop);
        trips == 0 && (most == 1 || (pragma.asks && most <= mostBoundedTrips)))
      trips = most;
    if (trips == 0 || (pragma.count != 0 && pragma.count < trips))
      return 0;
    const uint64_t limit =
        pragma.asks ? pragmaLimit : std::max(fullLimit, limitPerElement * arrayFactorOf(loop));
    uint64_t size = sizeOf(loop, /*afterFullUnroll=*/true);
    // nvcc has unrolled the inner loops by then.
    for (const llvm::Loop *inner : loop.getLoopsInPreorder())
      if (const unsigned count = inner == &loop ? 0 : partialUnrollOf(*inner).count; count > 1)
        size +=
            (count > usualCount ? 2 * count : count) * sizeOf(*inner, /*afterFullUnroll=*/false);
    return trips * size <= limit ? trips : 0;
  }

  struct PartialUnroll {
    unsigned count = 0;
    /// ptxas unrolls a short loop further, unless the PTX forbids that.
    bool isFinal = false;
  };

  PartialUnroll partialUnrollOf(const llvm::Loop &loop) const {
    const Pragma pragma(loop);
    if (pragma.forbids || (!pragma.asks && !loop.isInnermost()))
      return {};
    // The counter's increment and its test are not copied.
    const uint64_t size = std::max<uint64_t>(sizeOf(loop, /*afterFullUnroll=*/false), 3) - 2;
    const auto fitting = [&](uint64_t limit) { return llvm::bit_floor<unsigned>(limit / size); };
    const unsigned trips = evolution.getSmallConstantTripCount(&loop);
    unsigned count = pragma.count;
    bool isFinal = pragma.asks;
    if (count == 0 && trips != 0) {
      count = std::min(fitting(pragma.asks ? pragmaLimit : partialLimit),
                       1U << llvm::countr_zero(trips));
      count = count == 1 ? std::min(fitting(partialLimit), usualCount) : count;
    } else if (count == 0 && loop.isInnermost() && hasKnownTripCount(loop, size)) {
      const bool goesFurther = newer && hasConstantStride(loop);
      count = std::min(fitting(partialLimit), goesFurther ? usualCount * usualCount : usualCount);
      isFinal |= goesFurther && count >= usualCount;
    }
    return {trips != 0 && count >= trips ? 0 : count, isFinal};
  }

  /// Whether nvcc computes the trip count before the loop starts. LLVM can for more loops, since it
  /// assumes that a loop ends.
  bool hasKnownTripCount(const llvm::Loop &loop, uint64_t size) const {
    constexpr uint64_t largestWithUnknownStride = 33;
    llvm::ICmpInst *test = loop.getLatchCmpInst();
    if (test == nullptr || loop.getExitingBlock() == nullptr ||
        llvm::isa<llvm::SCEVCouldNotCompute>(evolution.getBackedgeTakenCount(&loop)))
      return false;
    for (llvm::Value *operand : test->operand_values()) {
      const auto *counter = llvm::dyn_cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(operand));
      if (counter == nullptr || counter->getLoop() != &loop)
        continue;
      const llvm::SCEV *stride = counter->getStepRecurrence(evolution);
      if (stride->isOne() || stride->isAllOnesValue() || test->isEquality())
        return true;
      if (test->isUnsigned() && !test->hasSameSign() && !newer) // The counter may wrap.
        return false;
      if (evolution.isKnownPositive(stride) || evolution.isKnownNegative(stride))
        return true;
      const bool writes = llvm::any_of(loop.blocks(), [](const llvm::BasicBlock *block) {
        return llvm::any_of(*block, std::mem_fn(&llvm::Instruction::mayHaveSideEffects));
      });
      return newer ? size <= largestWithUnknownStride : !writes && loop.isOutermost();
    }
    return true;
  }

  bool hasConstantStride(const llvm::Loop &loop) const {
    return !llvm::SCEVExprContains(
        evolution.getBackedgeTakenCount(&loop), [](const llvm::SCEV *part) {
          const auto *division = llvm::dyn_cast<llvm::SCEVUDivExpr>(part);
          return division != nullptr && !llvm::isa<llvm::SCEVConstant>(division->getRHS());
        });
  }

  /// Without a remainder loop, each copy keeps its test unless that is known to fail. `force` falls
  /// back to this if no remainder can be made.
  llvm::LoopUnrollResult unroll(llvm::Loop &loop, unsigned count, bool withRemainder, bool force) {
    const llvm::UnrollLoopOptions options{.Count = count,
                                          .Force = force,
                                          .Runtime = withRemainder,
                                          .AllowExpensiveTripCount = true,
                                          .UnrollRemainder = false,
                                          .ForgetAllSCEV = false,
                                          .SCEVExpansionBudget = 4};
    llvm::Loop *remainder = nullptr;
    const auto result =
        llvm::UnrollLoop(&loop, options, &loops, &evolution, &dominators, &assumptions, &target,
                         &remarks, /*PreserveLCSSA=*/true, &remainder);
    if (remainder != nullptr)
      remainder->setLoopAlreadyUnrolled();
    return result;
  }

  llvm::LoopInfo &loops;
  llvm::ScalarEvolution &evolution;
  llvm::DominatorTree &dominators;
  llvm::AssumptionCache &assumptions;
  const llvm::TargetTransformInfo &target;
  llvm::OptimizationRemarkEmitter remarks;
  /// From sm_100 nvcc has a newer optimiser, which unrolls more.
  bool newer;
};

} // namespace

llvm::PreservedAnalyses UnrollLikeNvcc::run(llvm::Function &function,
                                            llvm::FunctionAnalysisManager &analyses) const {
  if (analyses.getResult<llvm::LoopAnalysis>(function).empty())
    return llvm::PreservedAnalyses::all();
  Unroller unroller(function, analyses);
  if (stage == Stage::Full)
    unroller.unrollFully();
  else
    unroller.unrollPartly();
  return llvm::PreservedAnalyses::none();
}

} // namespace cuspill
