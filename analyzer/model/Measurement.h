// What a real compile reports for a kernel: its resource usage, stack frame and spill lines. Start
// at Measurement.
#pragma once

#include "model/MachineCode.h"
#include "model/Sketch.h"

#include <map>

namespace cuspill {

/// How close the measured code is to the code in the final program.
enum class Stage : uint8_t {
  Final,
  /// Relocatable code whose device link could not be reconstructed.
  BeforeLink,
  /// -dlto: the linker compiles the code again.
  BeforeLto,
  /// -G: nothing is optimised.
  Debug,
};

/// "final", "before-link", "before-lto" or "debug".
StringRef nameOf(Stage stage);

/// The numbers that ptxas, or nvlink after it, prints for a kernel.
struct ResourceUsage {
  unsigned registers = 0;
  unsigned stackBytes = 0;
  unsigned sharedBytes = 0;
  /// Includes the callees' spills. ptxas can print a negative count when it spills to shared
  /// memory.
  int spillStoreBytes = 0;
  int spillLoadBytes = 0;
  unsigned barriers = 0;
  /// They come from a binary that does not record spills, so the two counts of those say nothing.
  bool spillsUnknown = false;

  /// The spill stores that are due to a lack of registers. A kernel spills if this is not zero.
  /// `abiSaveBytes` is the part of ptxas's figure that only saves registers around calls.
  unsigned spillBytes(unsigned abiSaveBytes) const {
    return std::max(spillStoreBytes - static_cast<int>(abiSaveBytes), 0);
  }
  auto operator<=>(const ResourceUsage &) const = default;
};

/// One object of a stack frame, as the compiler's PTX lays it out.
struct FrameSlot {
  enum class Kind : uint8_t { Variable, PrintfArguments, MathSlowPath };
  Kind kind = Kind::Variable;
  /// With any padding after it.
  unsigned bytes = 0;
  /// The position, from 1, of the kernel parameter that is copied here; else zero.
  unsigned parameter = 0;
  MemoryReason reason = MemoryReason::Other;
  Location forcedAt;
  /// The function that takes its address, or the library function that indexes it.
  std::string callee;
  /// The lines that touch it, and the calls through which they were inlined.
  std::vector<Location> uses;
  /// The lines of the accesses with a run-time index, in order.
  std::vector<Location> indexedAt;
};

struct CalleeSpill {
  std::string name;
  Location location;
  int storeBytes = 0;
  /// Its __local_maxnreg__ if it has reached that limit, so that its stores are real spills; else
  /// zero.
  unsigned ownCap = 0;
};

/// A message in which nvcc or ptxas says that it serialised, ignored or dropped something.
struct CompilerWarning {
  enum class Kind : uint8_t {
    /// A "Potential Performance Loss" that cuspill does not know.
    Unknown,
    /// wgmma is serialised for want of registers, for a call, for another instruction's use of its
    /// registers, for a divergent branch, or for another reason.
    WgmmaRegisters,
    WgmmaCall,
    WgmmaOperands,
    WgmmaDivergence,
    WgmmaOther,
    /// setmaxnreg is ignored because the count at entry is unknown, for a call to an external
    /// function, for separate compilation, for debugging, or because the count is too low.
    BudgetUnknownEntry,
    BudgetCall,
    BudgetSeparate,
    BudgetDebug,
    BudgetTooLow,
    /// Device code calls a host function, and nvcc has dropped the call and what depends on it.
    HostCall,
  };
  Kind kind = Kind::Unknown;
  /// The compiler's own number, such as "C7510" or "20013". It may be empty.
  std::string code;
  /// The compiler's own words. For a host call, the host function's name.
  std::string text;
  /// The line that causes it, if that is known.
  Location location;
  /// False if the compiler does not say which of the file's kernels it means, and nothing else
  /// tells.
  bool attributed = true;
  /// For a host call in a template, the lines through which that was instantiated.
  std::vector<Location> instantiatedAt;

  bool ignoresBudgets() const {
    return kind >= Kind::BudgetUnknownEntry && kind <= Kind::BudgetTooLow;
  }
  bool operator==(const CompilerWarning &) const = default;
};

/// A reason why ptxas cannot compute a kernel's stack size.
struct UnboundedStack {
  enum class Kind : uint8_t {
    Recursion,
    IndirectCall,
    Alloca,
    /// A linked binary says only that the linker could not compute it.
    Unexplained
  };
  Kind kind = Kind::Recursion;
  /// The calls, or the alloca.
  std::vector<Location> locations;
  /// The recursive function. For an indirect call, the possible target with the largest frame.
  std::string function;
  /// The stack that one level of the recursion takes, or that target's frame.
  unsigned frameBytes = 0;
};

struct SpillLine {
  Location location;
  unsigned instructions = 0;
};

/// What a kernel's PTX and its callees' are, apart from every name in them.
struct CodeSummary {
  /// Equal for equal code. Empty if it was not computed.
  std::string fingerprint;
  /// The kinds of instruction and the constants. They stay much the same when a tile size changes.
  Sketch operations;
};

/// What a real compile gives for one kernel on one target.
struct Measurement : ResourceUsage {
  Stage stage = Stage::Final;
  /// As the compiler has mangled it.
  std::string symbol;
  /// The registers used with only the architecture's cap; zero if that was not measured.
  unsigned uncappedRegisters = 0;
  /// The slots that ptxas has left in memory.
  std::vector<FrameSlot> frame;
  std::vector<CalleeSpill> calleeSpills;
  /// The callees' stack bytes that `stackBytes` omits. ptxas omits them when the call depth is
  /// unknown.
  unsigned calleeStackBytes = 0;
  /// Its callees follow the call ABI (recursion, function pointers, -rdc), and ptxas counts the
  /// registers that they save as spills.
  bool abiCalls = false;
  /// The lines with the most spill instructions come first. Empty if the cubin has no spill marks.
  std::vector<SpillLine> spillLines;
  /// The kernel has an `extern __shared__` array, whose size the launch sets.
  bool dynamicShared = false;
  /// ptxas warned that it ignores the minimum number of blocks.
  bool minBlocksIgnored = false;
  /// The number of PTX instructions, including callees'. It distinguishes a real kernel from a stub
  /// whose body is compiled out.
  unsigned instructions = 0;
  /// The sorted lines of each project file that the kernel's code comes from.
  std::map<std::string, std::vector<unsigned>> sourceLines;
  /// Only for a run that records or compares.
  CodeSummary code;

  std::vector<CompilerWarning> warnings;
  /// Empty if the stack size is bounded.
  std::vector<UnboundedStack> unbounded;
  /// The setmaxnreg instructions that ptxas has kept, each count once.
  std::vector<RegisterBudget> budgets;
  /// The budget that each warpgroup of a one-dimensional block takes first. It is zero for one
  /// whose branch does not follow from threadIdx.x.
  std::vector<unsigned> warpgroupBudgets;
  /// Absent unless the SASS has been read.
  std::optional<MachineCode> sass;

  /// It was read from a compiled file, which has neither its flags nor the compilers' warnings.
  bool fromBinary = false;
  /// There is no PTX to say what the stack holds, so `frame` and `unbounded` may lack something.
  bool frameUnknown = false;
  /// For a binary, how many spill stores and loads it marks.
  unsigned markedSpills = 0;
};

/// An operator() whose code is part of a kernel.
struct CallOperator {
  std::string symbol;
  /// The first line that it has code from.
  Location location;
};

struct MeasuredKernel {
  std::string symbol;
  Location location;
  LaunchBounds bounds;
  Measurement measurement;
  /// Those outside the toolkit's and the system's headers, the outermost first.
  std::vector<CallOperator> callOperators;
};

} // namespace cuspill
