// Decides from repeated runs whether a change has made its kernels faster. Start at compareRuns().
#pragma once

#include "model/Timing.h"
#include "timing/Recorder.h"

namespace cuspill {

struct TimedKernel {
  /// As in KernelName. With no signature, every kernel of the name is meant.
  std::string name;
  std::string signature;
  /// Empty if it is the same.
  std::string signatureAfter;
};

/// The runs of each side before a first verdict, and before the last.
constexpr unsigned fewestRuns = 5;
constexpr unsigned mostRuns = 9;

struct RunComparison {
  Timing timing;
  /// More runs would not change the verdict.
  bool isFinal = false;
};

/// Whether the run has launched one of the kernels as they are without the change.
bool launchesAny(const RecordedRun &run, llvm::ArrayRef<TimedKernel> kernels);

/// Each side must have at least one run. Only the launches of the same shape are compared, each
/// shape weighed by its number of launches without the change.
RunComparison compareRuns(llvm::ArrayRef<RecordedRun> before, llvm::ArrayRef<RecordedRun> after,
                          llvm::ArrayRef<TimedKernel> kernels);

} // namespace cuspill
