// What Clang's IR predicts for a kernel: its registers, their causes, and its variables in local
// memory. Start at Estimate.
#pragma once

#include "model/KernelLaunch.h"
#include "model/KernelOrigin.h"
#include "model/Rewrite.h"

#include <array>
#include <vector>

namespace cuspill {

enum class CauseKind : uint8_t { LocalArray, UnrolledLoop, OutOfLineCall, PreciseMath, WideIndex };

constexpr std::array<StringRef, 5> causeKindNames{"local-array", "unrolled-loop", "noinline-call",
                                                  "precise-math", "wide-index"};

/// A construct that holds registers where the pressure peaks. One value can count for two causes:
/// an array's element may be a copy made by unrolling, and 64 bits wide.
struct Cause {
  CauseKind kind = CauseKind::LocalArray;
  Location location;
  /// The variable, the callee or the operation; empty for a loop.
  std::string subject;
  unsigned registers = 0;
  /// The live elements of an array, the live copies in a loop, or the live 64-bit values.
  unsigned count = 0;
  /// All the elements of an array; zero for anything else.
  unsigned total = 0;
  /// Set for math on floats that a double operand has promoted to double.
  bool accidentalDouble = false;
  /// Most of its registers keep their values from one iteration of the loop around the peak to the
  /// next.
  bool acrossLoop = false;

  bool operator==(const Cause &) const = default;
};
inline auto fields(Cause &v) {
  return std::tie(v.kind, v.location, v.subject, v.registers, v.count, v.total, v.accidentalDouble,
                  v.acrossLoop);
}

/// Why a variable needs an address.
enum class MemoryReason : uint8_t {
  None,
  RunTimeIndex,
  PassedToCall,
  AddressEscapes,
  ChosenAtRunTime,
  Other
};

/// An array, struct or address-taken variable of a kernel, or of a function that it calls.
struct LocalVariable {
  /// Empty for a temporary, and where only ptxas has seen the variable.
  std::string name;
  Location location;
  unsigned bytes = 0;
  /// The position, from 1, among the kernel's by-value parameters; zero for a local.
  unsigned parameter = 0;
  /// None for a variable that stays in registers.
  MemoryReason reason = MemoryReason::None;
  /// The index, call or escape that forces it into memory.
  Location forcedAt;
  std::string callee;
  /// The lines that name the variable.
  std::vector<Location> uses;
  /// Every line that indexes it at run time, in order. All must change before it can be promoted,
  /// unless ptxas turns them into selects.
  std::vector<Location> indexedAt;
  /// A change that lets the variable stay in registers.
  Fix fix;

  bool operator==(const LocalVariable &) const = default;
};
inline auto fields(LocalVariable &v) {
  return std::tie(v.name, v.location, v.bytes, v.parameter, v.reason, v.forcedAt, v.callee, v.uses,
                  v.indexedAt, v.fix);
}

/// The most registers that are live on a line, or in the calls that it inlines.
struct LinePressure {
  Location location;
  unsigned registers = 0;
  /// The number of source loops that enclose the line, including loops in the inlined calls.
  unsigned loopDepth = 0;

  bool operator==(const LinePressure &) const = default;
};
inline auto fields(LinePressure &v) { return std::tie(v.location, v.registers, v.loopDepth); }

/// The registers that a variable occupies at the peak. Temporaries have no name, and are grouped by
/// line.
struct LiveVariable {
  std::string name;
  Location location;
  unsigned registers = 0;

  bool operator==(const LiveVariable &) const = default;
};
inline auto fields(LiveVariable &v) { return std::tie(v.name, v.location, v.registers); }

/// The detail that `explain` and `suggest` ask for.
struct Profile {
  std::vector<LinePressure> lines;
  /// Sorted by registers, descending. Together with the routine that runs at the peak, they add up
  /// to the peak pressure.
  std::vector<LiveVariable> live;
  /// Lost at the peak because vector loads and matrix operands need aligned groups.
  unsigned alignmentRegisters = 0;
  /// Every math routine and out-of-line call with what it adds, whether or not it is at the peak.
  std::vector<Cause> routines;
  Rewrites rewrites;

  bool operator==(const Profile &) const = default;
};
inline auto fields(Profile &v) {
  return std::tie(v.lines, v.live, v.alignmentRegisters, v.routines, v.rewrites);
}

/// Where an estimate's registers, stack and spill come from. Its causes always come from liveness.
enum class EstimateMethod : uint8_t {
  /// A formula over the liveness of Clang's IR.
  Model,
  /// ptxas, on the PTX that LLVM makes of that IR.
  Assembled,
};

constexpr std::array<StringRef, 2> estimateMethodNames{"model", "assembled"};

/// What Clang's IR suggests for one kernel on one target.
struct Estimate {
  /// The registers that ptxas is expected to use, and a range for that count.
  unsigned registers = 0;
  unsigned low = 0;
  unsigned high = 0;
  /// The fewest registers that would avoid a spill, regardless of the cap, and a range for that
  /// count.
  unsigned demand = 0;
  unsigned demandLow = 0;
  unsigned demandHigh = 0;
  unsigned stackBytes = 0;
  bool spill = false;
  /// Zero if there is no spill, or if the estimate is from a release that did not give its size.
  unsigned spillBytes = 0;
  EstimateMethod method = EstimateMethod::Model;

  /// Where the most values are live, and the innermost loop around it that survives optimisation.
  Location peak;
  Location peakLoop;
  /// Under setmaxnreg, the branch that is nearest to its limit or furthest over it. The demand, the
  /// peak and the causes are then that branch's. It has no registers otherwise.
  RegisterBudget budget;
  /// The heaviest first.
  std::vector<Cause> causes;
  std::vector<LocalVariable> locals;

  Profile profile;

  bool operator==(const Estimate &) const = default;
};
inline auto fields(Estimate &v) {
  return std::tie(v.registers, v.low, v.high, v.demand, v.demandLow, v.demandHigh, v.stackBytes,
                  v.spill, v.spillBytes, v.method, v.peak, v.peakLoop, v.budget, v.causes, v.locals,
                  v.profile);
}

struct EstimatedKernel {
  std::string symbol;
  Location location;
  LaunchBounds bounds;
  std::vector<KernelLaunch> launches;
  /// Where __launch_bounds__ can be added to cover every launch; unknown if there is no such place.
  Location roomForBounds;
  Estimate estimate;
  KernelOrigin origin;

  bool operator==(const EstimatedKernel &) const = default;
};
inline auto fields(EstimatedKernel &v) {
  return std::tie(v.symbol, v.location, v.bounds, v.launches, v.roomForBounds, v.estimate,
                  v.origin);
}

} // namespace cuspill
