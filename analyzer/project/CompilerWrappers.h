// Finds the nvcc command behind Kokkos's, MPI's and Bazel's compiler wrappers, by asking them.
// Start at WrapperCache::unwrap().
#pragma once

#include "project/Database.h"
#include "support/Process.h"

namespace cuspill {

struct Unwrapped {
  /// It runs nvcc or Clang itself, unless the command leads to neither.
  DatabaseEntry entry;
  /// Empty unless no wrapper could be asked. Then it says what was assumed.
  std::string assumption;
};

/// Remembers each wrapper's answer until the wrapper is replaced. It is safe to share between
/// threads.
class WrapperCache {
public:
  /// Compiles nothing. `untrusted` is the project's folder if its commands may be hostile, and else
  /// empty. Then no wrapper is run with words that the command has chosen.
  Expected<Unwrapped> unwrap(const DatabaseEntry &entry, StringRef untrusted = "");

  /// Runs the process, unless it has been run before.
  Expected<ProcessOutput> answerOf(const Process &question);

private:
  std::mutex mutex;
  std::map<Strings, ProcessOutput> answers;
};

} // namespace cuspill
