// The goal and the results of `cuspill suggest`: changes that ptxas has confirmed.
#pragma once

#include "model/Kernel.h"
#include "model/Remarks.h"
#include "model/Rewrite.h"
#include "model/Timing.h"

namespace cuspill {

struct SearchGoal {
  /// If not zero, only a change that gets the kernel down to this without a spill counts.
  unsigned maxRegisters = 0;
  /// The most compiles for one kernel, or for one template.
  unsigned budget = 48;
  /// A sweep over the kernel's register caps takes the place of the search.
  enum class Sweeping : uint8_t {
    None,
    Tabulate,
    /// The points that nothing beats also become suggestions.
    Confirm,
  } sweeping = Sweeping::None;
};

/// A kernel on one target, measured without a change and with it.
struct Outcome {
  struct Side {
    ResourceUsage figures;
    std::optional<Occupancy> occupancy;
    unsigned largestBlock = 0;
    /// The spill stores and loads, and those of them in loops. Absent if the SASS does not tell.
    std::optional<unsigned> spillAccesses;
    std::optional<unsigned> spillsInLoops;
  };
  KernelId kernel;
  Target target;
  Side before;
  Side after;
  /// The ways in which the kernel gets worse, such as "occupancy 100% → 50%".
  Strings losses;
};

/// A kernel whose code or resources a change alters.
struct ChangedKernel {
  KernelName before;
  /// It differs if the change is to a template argument.
  std::string signatureAfter;

  bool operator==(const ChangedKernel &) const = default;
};

/// A change that has been confirmed in every compile that reads it, unless a promise says
/// otherwise.
struct Suggestion {
  Rewrite rewrite;
  /// The kernel that the change was found for, followed by the others that it helps.
  std::vector<KernelId> kernels;
  Location location;
  /// A unified diff from the project's root; empty for flags.
  std::string patch;
  /// The first kernel's outcome on every target, starting with the target that was worst.
  std::vector<Outcome> outcomes;
  /// The outcomes of the other kernels, where they get worse.
  std::vector<Outcome> sideEffects;
  /// A digest of each edited file's contents at the time that it was compiled.
  std::map<std::string, std::string> digests;
  std::vector<ChangedKernel> changed;
  /// It makes some kernel worse on some target, or the commit hook would reject it.
  bool isTrade = false;
  /// The errors with which the commit hook would reject it.
  Strings gateErrors;
  std::optional<Timing> timing;
};

/// A candidate that was tried on a kernel's worst target, and is not suggested.
struct Tried {
  std::string title;
  /// It has no `after` side unless the change compiled.
  Outcome outcome;
  bool compiled = false;
  /// It follows the title: "gains too little", "would stop the launch at a.cu:12".
  std::string reason;
};

/// A kernel under one launch bound or register cap.
struct SweepPoint {
  LaunchBounds bounds;
  Outcome::Side figures;
  /// It is the kernel as it is written.
  bool current = false;
  /// No other point is as good in spills, occupancy and largest block, and better in one.
  bool unbeaten = false;
  /// Its figures come from the PTX of another point, with these bounds put in.
  bool reusesPtx = false;
  /// As in Suggestion. Empty if the bounds cannot be edited.
  std::string patch;
  std::vector<ChangedKernel> changed;

  std::string title() const {
    if (bounds.maxRegisters != 0)
      return formatted("__maxnreg__({0})", bounds.maxRegisters);
    return bounds.maxThreads == 0 ? "no bound" : bounds.spelling();
  }
};

struct Sweep {
  KernelId kernel;
  Location location;
  Target target;
  /// From the most registers to the fewest.
  std::vector<SweepPoint> points;
};

/// The result of the search for changes.
struct Suggestions {
  std::vector<Suggestion> confirmed;
  std::vector<Tried> tried;
  std::vector<Sweep> sweeps;
  unsigned failedTrials = 0;
  Remarks remarks;
};

inline StringRef nameOf(Effect effect) {
  constexpr std::array names{"keeps-meaning", "changes-numerics", "needs-promise"};
  return names.at(static_cast<size_t>(effect));
}

} // namespace cuspill
