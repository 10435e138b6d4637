#pragma once

#include "pressure/MathCost.h"
#include "pressure/RegisterAssignment.h"

#include <map>

namespace cuspill {

struct LiveValue {
  const llvm::Value *value = nullptr;
  unsigned registers = 0;
};

/// The point of a function where the most registers are in use. They add up: the live values, and
/// the math routine or the callee that runs there.
struct Pressure {
  unsigned registers = 0;
  /// The peak if math routines needed no temporaries.
  unsigned withoutMath = 0;
  const llvm::Instruction *at = nullptr;
  /// The metadata of the innermost loop around that place.
  const llvm::MDNode *loop = nullptr;
  std::vector<LiveValue> live;
  std::optional<MathCost> math;
  /// Of a function that is called there, out of line.
  const Pressure *callee = nullptr;
};

/// What else the scan of a function finds.
struct Pressures {
  Pressure peak;
  /// The peak with each block in its most frugal order, and in the two that load early.
  unsigned late = 0;
  unsigned early = 0;
  unsigned earlyGlobal = 0;
  /// The most that is live at the end of a block, and of a loop's. No order changes these.
  unsigned acrossBlocks = 0;
  unsigned inLoops = 0;
  /// At each instruction, as written.
  std::vector<std::pair<const llvm::Instruction *, unsigned>> trace;
};

/// Liveness over optimised IR, for each function once.
class PressureAnalysis {
public:
  PressureAnalysis(const Architecture &arch, const MathMode &math) : arch(arch), math(math) {}

  const Pressures &of(llvm::Function &function, Schedule schedule);

private:
  class Scan;

  const Architecture &arch;
  MathMode math;
  std::map<std::pair<const llvm::Function *, Schedule>, Pressures> results;
  std::map<const llvm::Function *, Values> uniform;
};

/// The function that the instruction calls out of line, if its body is at hand.
llvm::Function *outOfLineCallee(const llvm::Instruction &instruction);

} // namespace cuspill
