// What a real compile reports for a kernel: its resource usage, stack frame and spill lines. Start
// at Measurement.
#pragma once

#include "model/Estimate.h"

#include <map>

namespace cuspill {

/// How far a figure is from the one that the shipped program has.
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
  /// With the callees'. ptxas can print a negative count when it spills to shared memory.
  int spillStoreBytes = 0;
  int spillLoadBytes = 0;
  unsigned barriers = 0;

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
};

struct SpillLine {
  Location location;
  unsigned instructions = 0;
};

/// What a real compile gives for one kernel on one target.
struct Measurement : ResourceUsage {
  Stage stage = Stage::Final;
  /// What it takes with no cap but the architecture's; zero if that was not tried.
  unsigned uncappedRegisters = 0;
  /// The slots that ptxas has left in memory.
  std::vector<FrameSlot> frame;
  std::vector<CalleeSpill> calleeSpills;
  /// The frames of the callees that the kernel's own figure leaves out, as it does where the depth
  /// of the calls is not known.
  unsigned calleeStackBytes = 0;
  /// Its callees follow the call ABI (recursion, function pointers, -rdc), and ptxas counts the
  /// registers that they save as spills.
  bool abiCalls = false;
  /// The busiest first; empty where the cubin has no marks.
  std::vector<SpillLine> spillLines;
  /// It has an `extern __shared__` array, which the launch gives a size.
  bool dynamicShared = false;
  /// ptxas warned that it ignores the minimum number of blocks.
  bool minBlocksIgnored = false;
  /// In the PTX, callees included. It tells a kernel from a stub that is compiled out.
  unsigned instructions = 0;
  /// The sorted lines of each project file that the kernel's code comes from.
  std::map<std::string, std::vector<unsigned>> sourceLines;
};

struct MeasuredKernel {
  std::string symbol;
  Location location;
  LaunchBounds bounds;
  Measurement measurement;
};

} // namespace cuspill
