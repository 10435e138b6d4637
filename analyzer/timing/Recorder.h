// Runs a command with the recorder injected, and reads the kernels' durations that it has logged.
// Start at Recorder::run().
#pragma once

#include "support/Files.h"
#include "support/Process.h"

namespace cuspill {

/// One kernel with one grid, block and dynamic shared memory.
struct LaunchShape {
  /// As in KernelName.
  std::string name;
  std::string signature;
  /// "<<<(4,1,1),(256,1,1),0>>>".
  std::string shape;

  auto operator<=>(const LaunchShape &) const = default;
};

struct LaunchTimes {
  uint64_t launches = 0;
  /// Of several launches it leaves out the first, which meets cold caches.
  double meanNs = 0;
  unsigned registers = 0;
};

/// What one run of the command has done.
struct RecordedRun {
  std::map<LaunchShape, LaunchTimes> kernels;
  /// One of its processes has initialised CUDA.
  bool usedCuda = false;
  /// Why CUPTI could not record there. Empty if it could.
  std::string cuptiFailure;
  /// How it failed, to follow "the command". Empty if it ended with status 0.
  std::string failure;
  std::chrono::seconds wallTime{};
};

class Recorder {
public:
  static Expected<Recorder> create();

  /// It fails only if it is interrupted, or cannot keep its log.
  Expected<RecordedRun> run(Process command) const;

private:
  explicit Recorder(ScratchFolder scratch) : scratch(std::move(scratch)) {}
  ScratchFolder scratch;
};

} // namespace cuspill
