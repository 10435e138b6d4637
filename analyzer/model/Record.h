// The contents of a baseline: records of compile commands, their kernels and their targets.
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
  /// The size of each of `inMemory`. It and the fingerprint are empty in a file of version 1.
  std::vector<unsigned> inMemoryBytes;
  std::string fingerprint;
  /// The spill stores and loads in loops. Absent if it does not spill, or the SASS was not read.
  std::optional<unsigned> spillsInLoops;
  /// The compilers' warnings, sorted, under keys such as "C7510". A file of version 1 does not
  /// record these three.
  Strings warnings;
  bool unboundedStack = false;
  /// The setmaxnreg count of each warpgroup, as in Measurement.
  std::vector<unsigned> budgets;
  /// These two are as in Measurement.
  bool fromBinary = false;
  bool frameUnknown = false;

  unsigned spillBytes() const { return figures.spillBytes(abiSaveBytes); }
  bool operator==(const TargetRecord &) const = default;
};

/// A launch whose block size is known, or that cannot start.
struct LaunchRecord {
  /// Zero if the size is decided at run time.
  unsigned threads = 0;
  /// Absent if the size is decided at run time.
  std::optional<unsigned> sharedBytes = 0;
  /// Its block fits, and it cannot start all the same: its grid, its cluster or an opt-in is wrong.
  bool refused = false;

  auto operator<=>(const LaunchRecord &) const = default;
};

struct KernelRecord {
  KernelName id;
  /// The file that defines it, or its callable if it has a label.
  std::string file;
  std::vector<LaunchRecord> launches;
  std::vector<TargetRecord> targets;
  /// As in CodeSummary, for the first target, and as in Kernel.
  Sketch operations;
  Sketch wording;
  /// As plainLabelOf() gives it. Empty for a kernel that runs no callable.
  std::string label;

  bool operator==(const KernelRecord &) const = default;
};

/// One compile command's kernels.
struct UnitRecord {
  std::string source;
  /// The flags that affect code generation, without paths and architectures.
  Strings flags;
  std::vector<KernelRecord> kernels;
  /// As in Kernel.
  std::optional<Strings> buildFlags;

  bool operator==(const UnitRecord &) const = default;
};

using Baseline = std::vector<UnitRecord>;

} // namespace cuspill
