#pragma once

#include "worker/Estimator.h"

#include <llvm/IR/Instruction.h>

namespace cuspill {

/// An operation that ptxas or libdevice expands into a routine with temporaries of its own.
struct MathCost {
  /// As the author knows it: "sinf", "division".
  std::string name;
  unsigned registers = 0;
  /// The slow path's stack frame.
  unsigned frameBytes = 0;
  CauseKind cause = CauseKind::PreciseMath;
};

/// Whether the libdevice function is left as a call and costed by table, which keeps its name and
/// its line in the optimised code.
bool isCostedByTable(StringRef symbol);

/// Nothing for an ordinary instruction, or where the mode makes the operation a cheap one.
std::optional<MathCost> mathCostOf(const llvm::Instruction &instruction, const MathMode &mode);

} // namespace cuspill
