// Splits a PTX function's stack frame into objects, and finds why each is in memory. Start at
// readFrame().
#pragma once

#include "binary/PtxModule.h"

namespace cuspill {

/// A function that has a stack frame before register allocation.
struct PtxFrameInput {
  std::string symbol;
  unsigned bytes = 0;
  /// Of each kernel parameter that is an aggregate; zero for a scalar.
  std::vector<unsigned> parameterBytes;
  std::vector<PtxInstruction> instructions;
};

/// Parts the frame into its objects, and follows each one's address to learn what it is for.
std::vector<FrameSlot> readFrame(const PtxFrameInput &input);

} // namespace cuspill
