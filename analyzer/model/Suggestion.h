// The goal and the results of `cuspill suggest`: changes that ptxas has confirmed.
#pragma once

#include "model/Kernel.h"
#include "model/Remarks.h"
#include "model/Rewrite.h"

namespace cuspill {

struct SearchGoal {
  /// If not zero, only a change that gets the kernel down to this without a spill counts.
  unsigned maxRegisters = 0;
  /// The most compiles for one kernel, or for one template.
  unsigned budget = 48;
};

/// A kernel on one target, measured without a change and with it.
struct Outcome {
  struct Side {
    ResourceUsage figures;
    std::optional<Occupancy> occupancy;
    unsigned largestBlock = 0;
  };
  KernelId kernel;
  Target target;
  Side before;
  Side after;
  /// The ways in which the kernel gets worse, such as "occupancy 100% → 50%".
  Strings losses;
};

/// A change that ptxas has confirmed.
struct Suggestion {
  Rewrite rewrite;
  /// The kernel that the change was found for, followed by the others that it helps.
  std::vector<KernelId> kernels;
  Location location;
  /// A unified diff from the project's root; empty for flags.
  std::string patch;
  /// The first kernel's outcome on every target, starting with the target that was worst.
  std::vector<Outcome> outcomes;
  /// The outcomes of the source's other kernels, where they get worse.
  std::vector<Outcome> sideEffects;
  /// A digest of each edited file's contents at the time that it was compiled.
  std::map<std::string, std::string> digests;
};

/// The result of the search for changes.
struct Suggestions {
  std::vector<Suggestion> confirmed;
  unsigned failedTrials = 0;
  Remarks remarks;
};

inline StringRef nameOf(Effect effect) {
  constexpr std::array names{"keeps-meaning", "changes-numerics", "needs-promise"};
  return names.at(static_cast<size_t>(effect));
}

} // namespace cuspill
