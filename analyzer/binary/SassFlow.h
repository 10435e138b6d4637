// The control-flow graph of a SASS function, its loops, and the setmaxnreg that governs each
// instruction. Start at flowOf().
#pragma once

#include "binary/Sass.h"

#include <optional>

namespace cuspill {

struct SassFlow {
  struct Block {
    /// Its instructions are [begin, end).
    unsigned begin = 0;
    unsigned end = 0;
    llvm::SmallVector<unsigned, 2> successors;
    /// Only those that can be reached from the function's entry.
    llvm::SmallVector<unsigned, 2> predecessors;
    bool reachable = false;
    /// The innermost loop around it.
    std::optional<unsigned> loop;
  };
  /// A cycle of the graph. A backward branch that closes none, as after a divergent path, is not
  /// one.
  struct Loop {
    /// The first block at which it is entered.
    unsigned header = 0;
    /// The last instruction that leads back to the header.
    unsigned latch = 0;
    /// From 1.
    unsigned depth = 1;
  };

  std::vector<Block> blocks;
  std::vector<Loop> loops;
  /// These two have an element for each instruction. A budget is zero where no setmaxnreg has run,
  /// or where paths with different ones have met.
  std::vector<unsigned> blockOf;
  std::vector<unsigned> budgets;

  std::optional<unsigned> loopOf(unsigned instruction) const {
    return blocks[blockOf[instruction]].loop;
  }
  unsigned depthOf(unsigned instruction) const {
    const auto loop = loopOf(instruction);
    return loop ? loops[*loop].depth : 0;
  }
};

SassFlow flowOf(const SassFunction &function);

} // namespace cuspill
