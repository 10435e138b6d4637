// Liveness over optimised NVPTX IR: how many 32-bit registers are live at each instruction, and
// where that number peaks. Start at PressureAnalysis::of().
#pragma once

#include "pressure/Budgets.h"
#include "pressure/MathCost.h"
#include "pressure/RegisterAssignment.h"

#include <map>

namespace cuspill {

struct LiveValue {
  const llvm::Value *value = nullptr;
  unsigned registers = 0;
  /// At a peak in a loop: it comes from before the loop, or from or for another iteration.
  bool acrossLoop = false;
};

/// The register pressure at one instruction.
struct PressurePoint {
  /// The sum of the live values' registers and those of the math routine or callee that runs here.
  unsigned registers = 0;
  /// The peak if math routines needed no temporaries.
  unsigned withoutMath = 0;
  const llvm::Instruction *at = nullptr;
  /// The metadata of the innermost loop around the instruction.
  const llvm::MDNode *loop = nullptr;
  std::vector<LiveValue> live;
  std::optional<MathCost> math;
  /// The peak of the function that the instruction calls out of line, if it calls one.
  const PressurePoint *callee = nullptr;
  BranchBudget budget;
};

/// The liveness results for one function under one RematPolicy, in registers.
struct FunctionPressure {
  /// The highest pressure with the instructions in their written order.
  PressurePoint peak;
  /// The same for the code under each setmaxnreg count.
  std::map<unsigned, PressurePoint> branches;
  /// The peak if ptxas reorders each block. Under RematPolicy::Full, when registers are scarce, the
  /// order is the one that needs the fewest. Otherwise it is SchedulingPolicy::LoadsEarly, unless
  /// the written order needs more.
  unsigned rescheduled = 0;
  /// The pressure at each instruction as written. It is recorded only for RematPolicy::Full.
  std::vector<std::pair<const llvm::Instruction *, unsigned>> trace;
};

/// Computes each function's liveness on demand, once for each policy.
class PressureAnalysis {
public:
  PressureAnalysis(const Architecture &arch, const MathMode &math) : arch(arch), math(math) {}

  const FunctionPressure &of(llvm::Function &function, RematPolicy remat);

private:
  class LivenessScan;

  const Architecture &arch;
  MathMode math;
  std::map<std::pair<const llvm::Function *, RematPolicy>, FunctionPressure> results;
  std::map<const llvm::Function *, ValueSet> uniform;
};

/// The function that the instruction calls out of line, or null if the module lacks its body.
llvm::Function *outOfLineCallee(const llvm::Instruction &instruction);

} // namespace cuspill
