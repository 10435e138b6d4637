#pragma once

#include <llvm/IR/BasicBlock.h>

#include <vector>

namespace cuspill {

/// ptxas moves instructions within a block. These are the ends of what it can do.
enum class Order : uint8_t {
  AsWritten,
  /// Each load just before its first use.
  LoadsLate,
  /// Everything only when its result is needed.
  OnDemand,
  /// Each load as soon as its address is known and no store is in its way.
  LoadsEarly,
  /// The same for global memory alone, whose latency is the one worth hiding.
  GlobalLoadsEarly,
};

/// The block's instructions, without its phis.
std::vector<const llvm::Instruction *> inOrder(const llvm::BasicBlock &block, Order order);

enum class Memory : uint8_t { Global, Shared, Local, Constant };

/// Where a pointer leads. One that cannot be followed is taken to be global.
Memory memoryOf(const llvm::Value &pointer);

} // namespace cuspill
