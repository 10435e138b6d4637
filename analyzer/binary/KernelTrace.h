// Follows a kernel's spilled and live values from its SASS back to the PTX instructions that define
// them. The result has source lines but no names, so it depends on the compile alone and can be
// cached. Start at traceKernels().
#pragma once

#include "binary/PtxDefinitions.h"
#include "binary/Sass.h"
#include "model/DeviceCode.h"

namespace cuspill {

struct TracedValue {
  /// Indices into KernelTrace::definitions. Those in the deepest loop come first.
  std::vector<unsigned> definitions;
  /// A callee has it from its caller.
  bool fromCaller = false;
};
inline auto fields(TracedValue &v) { return std::tie(v.definitions, v.fromCaller); }

/// The part of a spill store or load that moves 32 bits, or fewer.
struct TracedAccess {
  /// Indices into KernelTrace::instructions and KernelTrace::spilled.
  unsigned instruction = 0;
  unsigned value = 0;
  unsigned bytes = 0;
  bool isStore = false;
};
inline auto fields(TracedAccess &v) { return std::tie(v.instruction, v.value, v.bytes, v.isStore); }

struct TracedLoop {
  /// The definition of the branch that closes it.
  unsigned latch = 0;
  /// It includes the loops around the call of its function.
  unsigned depth = 0;
};
inline auto fields(TracedLoop &v) { return std::tie(v.latch, v.depth); }

struct TracedInstruction {
  unsigned offset = 0;
  std::string label;
  std::string text;
  /// Indices into KernelTrace::definitions and KernelTrace::loops.
  unsigned definition = 0;
  unsigned loop = 0;
  bool startsLoop = false;
  /// What is live, including what its callers keep across the call.
  unsigned registers = 0;
  unsigned slots = 0;
};
inline auto fields(TracedInstruction &v) {
  return std::tie(v.offset, v.label, v.text, v.definition, v.loop, v.startsLoop, v.registers,
                  v.slots);
}

/// One register or spill slot that is live at the peak.
struct TracedLive {
  TracedValue value;
  /// The PTX line of its first definition, which tells the copies in an unrolled loop apart.
  unsigned ptxLine = 0;
  /// It is live at the head of the loop around the peak.
  bool acrossLoop = false;
  /// It is a temporary of a math routine that ptxas has expanded or calls.
  bool inRoutine = false;
};
inline auto fields(TracedLive &v) {
  return std::tie(v.value, v.ptxLine, v.acrossLoop, v.inRoutine);
}

/// A call of one of the author's functions, during which the pressure peaks.
struct TracedCall {
  std::string callee;
  unsigned definition = 0;
  /// The smaller of what the caller keeps and what the callee needs.
  unsigned registers = 0;
};
inline auto fields(TracedCall &v) { return std::tie(v.callee, v.definition, v.registers); }

struct KernelTrace {
  /// Element 0 of these two stands for none: a definition with no line, and a loop of depth zero.
  std::vector<Definition> definitions{1};
  std::vector<TracedLoop> loops{1};
  /// The kernel's, then its callees'.
  std::vector<TracedInstruction> instructions;
  std::vector<TracedValue> spilled;
  std::vector<TracedAccess> accesses;
  /// The cubin marks the kernel's own spills, so they have not been inferred.
  bool marked = false;

  /// An index into `instructions`.
  unsigned peak = 0;
  /// As in MachineCode.
  unsigned budget = 0;
  std::vector<TracedLive> live;
  std::vector<TracedCall> calls;
};
inline auto fields(KernelTrace &v) {
  return std::tie(v.definitions, v.loops, v.instructions, v.spilled, v.accesses, v.marked, v.peak,
                  v.budget, v.live, v.calls);
}

/// Traces each of the kernels that `sass` has, by symbol. `sass` is the listing of the code's
/// cubin. Where that has no spill marks, every access to local memory is taken for a spill, so the
/// caller must compare their sum with ptxas's figure.
std::map<std::string, KernelTrace> traceKernels(const Strings &kernels, const DeviceCode &code,
                                                llvm::ArrayRef<SassFunction> sass);

} // namespace cuspill
