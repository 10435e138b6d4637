// Reorders a block's instructions as ptxas's scheduler might, so that liveness can bound the
// pressure from below and from above. Start at scheduleBlock().
#pragma once

#include <llvm/IR/BasicBlock.h>

#include <vector>

namespace cuspill {

/// The extremes of how ptxas can move instructions within a block.
enum class SchedulingPolicy : uint8_t {
  /// Nothing moves.
  AsWritten,
  /// Each load sinks to just before its first use.
  LoadsLate,
  /// Every movable instruction sinks to just before its first use.
  OnDemand,
  /// Each load is hoisted as far as its address and earlier stores allow.
  LoadsEarly,

};

/// The block's instructions in the policy's order, without its phis.
std::vector<const llvm::Instruction *> scheduleBlock(const llvm::BasicBlock &block,
                                                     SchedulingPolicy policy);

enum class MemorySpace : uint8_t { Global, Shared, Local, Constant };

/// The memory space that a pointer points into. An unknown one is taken to be global.
MemorySpace memorySpaceOf(const llvm::Value &pointer);

} // namespace cuspill
