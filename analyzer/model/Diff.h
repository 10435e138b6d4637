// How a run's kernels differ from a baseline. baseline/Compare.h computes it.
#pragma once

#include "model/Kernel.h"
#include "model/Omission.h"
#include "model/Record.h"
#include "model/Remarks.h"

namespace cuspill {

enum class BaselineKind : uint8_t {
  /// Nothing is compared.
  None,
  /// A file that `cuspill baseline` wrote.
  File,
  /// A git revision, measured with this run's compile commands.
  Revision,
  /// The old side of `cuspill diff`, whose flags may differ on purpose.
  Build,
};

/// A way in which a kernel is worse than its record.
enum class RegressionKind : uint8_t {
  Spill,
  Stack,
  /// A variable has gone to local memory, though the stack has not grown.
  NewInMemory,
  /// More of the spill is in loops.
  SpillInLoop,
  /// nvcc or ptxas has a new warning for it.
  NewWarning,
  Occupancy,
  /// Lower occupancy, unless dynamic shared memory of an unknown size was the limit already.
  PossibleOccupancy,
  /// The stack has grown only by a runtime frame.
  RuntimeFrame,
  /// No block size is known, and the largest block that can start has shrunk.
  LargestBlock,
};

/// Whether it fails the gate. The other kinds only warn.
inline bool isCertain(RegressionKind kind) { return kind <= RegressionKind::Occupancy; }

/// A macro, a constant or a type alias, at the line of its definition that was edited.
struct EditedName {
  std::string name;
  Location location;
};

/// A kernel on one target, compared with its record.
struct Comparison {
  /// Absent for a new kernel.
  std::optional<TargetRecord> before;
  /// The name in the record, if it differs.
  std::string formerName;
  /// How the toolkit or the flags differ from the record's.
  std::string mismatch;
  std::vector<RegressionKind> regressions;
  bool improved = false;
  /// Its launches or launch bounds are not the recorded ones.
  bool launchesChanged = false;
  /// The occupancy at the block size where it drops the most.
  std::optional<Occupancy> occupancyBefore;
  std::optional<Occupancy> occupancyAfter;
  /// The variables, loops and calls that are new, or that take more registers than they did.
  std::vector<LocalVariable> newInMemory;
  std::vector<Cause> grownCauses;
  /// The kernel's edited lines, and those that launch or instantiate it, if the baseline is a
  /// revision.
  std::vector<Location> changedLines;
  /// There is a mismatch and the configuration tolerates it, so a regression only warns.
  bool excused = false;
  /// The flags in the mismatch: those that only the record has, and those that only today's has.
  Strings goneFlags;
  Strings addedFlags;
  /// These two are what the record does not have, whether or not it could have had it.
  std::vector<CompilerWarning> newWarnings;
  bool newlyUnbounded = false;
  /// How people know the record, if they would not take it for this kernel.
  std::string formerLabel;
  /// If its template arguments are not the record's, the line that gives them.
  Location newArguments;
  /// Those that its code or its launch names, directly or through other definitions.
  std::vector<EditedName> editedNames;
  /// If no edit is known to concern it, the first ones in the files that its compile reads.
  std::vector<Location> otherEdits;

  bool hasCertainRegression() const { return llvm::any_of(regressions, isCertain); }
};

/// One row of the table of changes.
struct Change {
  /// In the order in which they are shown.
  enum class Status : uint8_t { Worse, New, Improved, Changed, Removed };
  struct Side {
    ResourceUsage figures;
    std::optional<Occupancy> occupancy;
    unsigned abiSaveBytes = 0;

    unsigned spillBytes() const { return figures.spillBytes(abiSaveBytes); }
  };

  Status status = Status::Changed;
  /// A removed kernel has only the source and the names that the baseline gives it.
  KernelId kernel;
  Target target;
  std::optional<Side> before;
  std::optional<Side> after;
  /// As in Comparison.
  std::string mismatch;
  std::optional<std::string> formerName;
  std::string formerLabel;
};

inline StringRef nameOf(Change::Status status) {
  constexpr std::array names{"worse", "new", "improved", "changed", "removed"};
  return names.at(static_cast<size_t>(status));
}

/// A run of lines in which a file differs from its version in a revision.
struct Hunk {
  std::string file;
  /// Today's lines. If there are none, `line` is the one that follows the deletion.
  unsigned line = 0;
  unsigned count = 0;
  /// The first few of the lines that they replace.
  Strings removed;

  auto operator<=>(const Hunk &) const = default;
};

/// How much of the selection was compared.
struct Coverage {
  unsigned sources = 0;
  /// Sorted.
  std::vector<Omission> omissions;
};

struct Diff {
  BaselineKind kind = BaselineKind::None;
  /// The file or the revision.
  std::string name;
  /// For each measured target that the baseline covers.
  std::map<KernelId, std::map<Target, Comparison>> comparisons;
  /// The worst first.
  std::vector<Change> changes;
  /// The baseline's kernels that are now in another source, as the baseline identifies them.
  std::vector<KernelId> moved;
  Remarks remarks;
  /// Absent if it was read from a shard that does not store it.
  std::optional<Coverage> coverage;
  /// For a revision, what was edited in the files that the kernels come from.
  std::vector<Hunk> hunks;

  bool omitsAny() const { return coverage && !coverage->omissions.empty(); }

  /// Null if the kernel was not compared on that target.
  const Comparison *find(const KernelId &kernel, const Target &target) const {
    const auto targets = comparisons.find(kernel);
    if (targets == comparisons.end())
      return nullptr;
    const auto found = targets->second.find(target);
    return found == targets->second.end() ? nullptr : &found->second;
  }
};

} // namespace cuspill
