// Splits a PTX function's stack frame into objects, and finds why each is in memory. Start at
// readFrame().
#pragma once

#include "binary/PtxModule.h"

namespace cuspill {

/// A function that has a stack frame before register allocation.
struct PtxFrameInput {
  std::string symbol;
  unsigned bytes = 0;
  /// The size of each kernel parameter that is an aggregate; zero for a scalar.
  std::vector<unsigned> parameterBytes;
  std::vector<PtxInstruction> instructions;
  /// The library function that the author's line calls, for an origin inside one; else empty.
  std::function<std::string(const InlineChain &)> libraryCallOf;
};

/// Splits the frame into its objects, and follows each object's address to find how it is used.
std::vector<FrameSlot> readFrame(const PtxFrameInput &input);

} // namespace cuspill
