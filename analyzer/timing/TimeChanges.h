// Times each of some changes against the original, by running the user's command in patched copies
// of the project. Start at timeChanges().
#pragma once

#include "support/Progress.h"
#include "timing/CompareRuns.h"

namespace cuspill {

struct TimedChange {
  std::string title;
  /// A unified diff from the project's root, and flags for nvcc. Either may be empty.
  std::string patch;
  Strings flags;
  /// The source that has the kernels, from the root.
  std::string source;
  /// The kernels that the change alters. The first is the one that it is for.
  std::vector<TimedKernel> kernels;
  /// That kernel's registers without the change and with it, on each target.
  std::vector<std::pair<unsigned, unsigned>> registers;
};

/// The command must build the kernels and run them, and its folder is the user's own. There is one
/// result for each change. It is an error if the command fails without a change, if it launches
/// none of the kernels, or if it does not build them.
Expected<std::vector<Timing>> timeChanges(llvm::ArrayRef<TimedChange> changes,
                                          const std::string &root, const Process &command,
                                          Progress &progress);

} // namespace cuspill
