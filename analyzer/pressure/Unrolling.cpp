#include "pressure/Unrolling.h"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace cuspill {
namespace {

/// The most instructions that a loop may have after it is unrolled.
constexpr uint64_t maxUnrolledSize = 2400;

bool indexesLocalArray(const llvm::Instruction &instruction, const llvm::Loop &loop) {
  return llvm::isa<llvm::GetElementPtrInst>(instruction) &&
         !loop.hasLoopInvariantOperands(&instruction) &&
         llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(&instruction));
}

} // namespace

llvm::PreservedAnalyses UnrollForArrays::run(llvm::Loop &loop, llvm::LoopAnalysisManager &,
                                             llvm::LoopStandardAnalysisResults &results,
                                             llvm::LPMUpdater &) {
  const uint64_t trips = results.SE.getSmallConstantTripCount(&loop);
  uint64_t size = 0;
  bool arrays = false;
  for (const llvm::BasicBlock *block : loop.blocks())
    for (const llvm::Instruction &instruction : *block) {
      size += llvm::isa<llvm::PHINode, llvm::CastInst, llvm::BranchInst>(instruction) ? 0 : 1;
      arrays |= indexesLocalArray(instruction, loop);
    }
  if (arrays && trips != 0 && trips * size <= maxUnrolledSize &&
      llvm::hasUnrollTransformation(&loop) == llvm::TM_Unspecified)
    llvm::addStringMetadataToLoop(&loop, "llvm.loop.unroll.full", 1);
  return llvm::PreservedAnalyses::all();
}

} // namespace cuspill
