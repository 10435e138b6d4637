// The registers and stack that math routines and divisions need for their temporaries, from a table
// of ptxas's results. Start at mathCostOf().
#pragma once

#include "model/Estimate.h"
#include "pressure/MathMode.h"

#include <llvm/IR/Instruction.h>

namespace cuspill {

/// An operation that ptxas or libdevice expands into a routine with temporaries of its own.
struct MathCost {
  /// The name in messages, such as "sinf" or "division".
  std::string name;
  unsigned registers = 0;
  /// The size of the slow path's stack frame.
  unsigned frameBytes = 0;
  CauseKind cause = CauseKind::PreciseMath;
};

/// Whether the libdevice function is left as a call and costed by table, which keeps its name and
/// its line in the optimised code.
bool isCostedByTable(StringRef symbol);

/// Returns nothing for an ordinary instruction, or if the mode selects a fast approximation.
std::optional<MathCost> mathCostOf(const llvm::Instruction &instruction, const MathMode &mode);

} // namespace cuspill
