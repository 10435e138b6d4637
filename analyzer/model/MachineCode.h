// What a kernel's SASS shows: which values are spilled, in which loops, and what is live at the
// peak. Everything here is measured. Start at MachineCode.
#pragma once

#include "model/Estimate.h"

namespace cuspill {

/// How a value in the machine code relates to the variable that it is named after.
enum class ValueRole : uint8_t {
  /// The variable itself, or some of its elements.
  Variable,
  /// An intermediate result of the statement that computes the variable.
  PartialResult,
  /// An address that is computed from the variable, which is a pointer or an array in memory.
  Address,
  /// A value that is loaded through the variable, and not assigned to one.
  Loaded,
  /// No variable is known for it.
  Temporary,
  /// A register of the caller, which the callee saves and restores.
  CallersRegister,
};

constexpr std::array<StringRef, 6> valueRoleNames{"variable", "partial-result", "address",
                                                  "loaded",   "temporary",      "callers-register"};

/// A value of the machine code, in the terms of the source.
struct SourceValue {
  /// Empty if no variable is known.
  std::string name;
  /// The variable's declaration. For an address, a loaded value or a temporary, the line that
  /// computes it, or else the kernel parameter that it comes from.
  Location location;
  ValueRole role = ValueRole::Temporary;

  auto operator<=>(const SourceValue &) const = default;
};

struct SpilledValue : SourceValue {
  /// The bytes that its spill stores write. Over all values they add up to ptxas's figure.
  unsigned bytes = 0;
  /// It is a 64-bit pointer or index.
  bool wide = false;
  /// The deepest loop that stores or reloads it, and how many instructions of that loop do so. The
  /// depth is zero if no loop does.
  unsigned loopDepth = 0;
  Location loop;
  unsigned storesInLoop = 0;
  unsigned loadsInLoop = 0;
  /// Its stores and loads in all loops.
  unsigned inLoops = 0;
};

/// The spill stores and loads on one of the author's lines: those in loops, or those outside.
struct SpillSite {
  Location location;
  unsigned instructions = 0;
  /// The deepest loop of the machine code that has one of them.
  unsigned loopDepth = 0;
};

/// The spill stores and loads in a loop, without those in its inner loops.
struct SpillingLoop {
  Location location;
  unsigned depth = 0;
  unsigned instructions = 0;
};

struct Spills {
  /// The stores and loads, and those of them that a loop runs, directly or through a call.
  unsigned instructions = 0;
  unsigned inLoops = 0;
  /// In these three, the costliest come first: by what they do in loops, then by size.
  std::vector<SpilledValue> values;
  std::vector<SpillSite> sites;
  std::vector<SpillingLoop> loops;
};

struct LiveValueGroup : SourceValue {
  unsigned registers = 0;
};

/// The most that is live while one of the author's lines runs.
struct LiveOnLine {
  Location location;
  unsigned registers = 0;
  /// The 32-bit spill slots that hold a live value.
  unsigned slots = 0;
  unsigned loopDepth = 0;
};

/// One instruction, for `explain --sass`.
struct ListedInstruction {
  unsigned offset = 0;
  /// The function's name or the branch label that stands before it, if one does.
  std::string label;
  std::string text;
  Location location;
  unsigned registers = 0;
  unsigned loopDepth = 0;
  /// If it is the first instruction of a loop, that loop's place in the source.
  std::optional<Location> startsLoop;
  /// If it stores or reloads a spilled value, that value.
  std::optional<SourceValue> spills;
  bool isStore = false;
};

/// A kernel on one target, with the functions that it calls in the same cubin.
struct MachineCode {
  /// Absent if the spill instructions cannot be told from other accesses to local memory, or do not
  /// add up to ptxas's figure.
  std::optional<Spills> spills;

  /// The registers that the values at the peak would take if none were spilled.
  unsigned demand = 0;
  Location peak;
  /// The innermost loop around the peak.
  Location peakLoop;
  /// The setmaxnreg that governs the peak, or zero. If the kernel spills, the peak is that of the
  /// branch with the costliest spills.
  unsigned budget = 0;
  /// Sorted by registers, descending.
  std::vector<LiveValueGroup> live;
  /// The heaviest first. Absent if Clang has not parsed the file, or the code has no lines.
  std::optional<std::vector<Cause>> causes;

  /// In the order of the source.
  std::vector<LiveOnLine> lines;
  /// Empty unless it was asked for.
  std::vector<ListedInstruction> listing;
};

} // namespace cuspill
