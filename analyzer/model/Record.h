#pragma once

#include "model/KernelName.h"
#include "model/Measurement.h"
#include "model/Target.h"

#include <optional>

namespace cuspill {

/// What a baseline keeps of a kernel on one target. It has no line numbers, so that moving code
/// does not change it.
struct TargetRecord {
  static constexpr unsigned uncapped = 255;

  Target target;
  ResourceUsage figures;
  Stage stage = Stage::Final;
  /// As in Measurement.
  unsigned calleeStackBytes = 0;
  /// The part of the stack that is for printf, math slow paths and the call ABI.
  unsigned runtimeFrameBytes = 0;
  /// The part of the spill stores that only saves registers around calls.
  unsigned abiSaveBytes = 0;
  unsigned maxThreads = 0;
  unsigned minBlocks = 0;
  unsigned cap = uncapped;
  /// Whether Clang had parsed the file; if not, the causes and launches are unknown.
  bool attributed = false;
  /// The names of the variables in memory.
  Strings inMemory;
  /// Estimated registers by cause, under keys such as "array held" and "call advance".
  std::map<std::string, unsigned> causes;

  bool operator==(const TargetRecord &) const = default;
};

/// A constant launch.
struct LaunchRecord {
  unsigned threads = 0;
  /// Absent if the size is decided at run time.
  std::optional<unsigned> sharedBytes = 0;

  auto operator<=>(const LaunchRecord &) const = default;
};

struct KernelRecord {
  KernelName id;
  /// The file that defines it.
  std::string file;
  std::vector<LaunchRecord> launches;
  std::vector<TargetRecord> targets;

  bool operator==(const KernelRecord &) const = default;
};

/// One compile command's kernels.
struct UnitRecord {
  std::string source;
  /// The flags that shape the code, without paths and architectures.
  Strings flags;
  std::vector<KernelRecord> kernels;

  bool operator==(const UnitRecord &) const = default;
};

using Baseline = std::vector<UnitRecord>;

/// How many blocks of a known size an SM holds.
struct Occupancy {
  unsigned threads = 0;
  unsigned blocks = 0;
  unsigned percent = 0;

  bool operator==(const Occupancy &) const = default;
};

/// A way in which a kernel is worse than its record.
enum class Setback : uint8_t {
  Spill,
  Stack,
  Occupancy,
  /// The same, unless dynamic shared memory of an unknown size was the limit already.
  PossibleOccupancy,
  /// The stack has grown only by a runtime frame.
  RuntimeFrame,
  /// No block size is known, and the largest block that can start has shrunk.
  LargestBlock,
};

/// Whether it fails the gate; the others only warn.
inline bool isCertain(Setback setback) { return setback <= Setback::Occupancy; }

/// A kernel on one target beside its record.
struct Comparison {
  /// Absent for a new kernel.
  std::optional<TargetRecord> before;
  /// The name in the record, where it differs.
  std::string formerName;
  /// How the toolkit or the flags differ from the record's; then nothing is the change's fault.
  std::string mismatch;
  std::vector<Setback> setbacks;
  bool improved = false;
  /// Its launches or launch bounds are not the recorded ones.
  bool launchesChanged = false;
  /// At the block size where it loses most.
  std::optional<Occupancy> occupancyBefore;
  std::optional<Occupancy> occupancyAfter;
  /// The variables, loops and calls that the record lacks, or that weigh more now.
  std::vector<LocalVariable> newInMemory;
  std::vector<Cause> grownCauses;
  /// The edited lines that the kernel is made of, where the baseline is a revision.
  std::vector<Location> changedLines;
};

} // namespace cuspill
