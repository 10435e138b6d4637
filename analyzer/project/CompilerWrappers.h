// Finds the nvcc command behind Kokkos's, MPI's and Bazel's compiler wrappers, by asking them.
// Start at WrapperCache::unwrap().
#pragma once

#include "project/Database.h"
#include "support/Process.h"

#include <llvm/ADT/STLFunctionalExtras.h>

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
  using MayRun = llvm::function_ref<bool(StringRef program)>;

  /// Compiles nothing. If `mayRun` is given, only the programs that it accepts are asked.
  Expected<Unwrapped> unwrap(const DatabaseEntry &entry, MayRun mayRun = nullptr);

  /// Runs the process, unless it has been run before.
  Expected<ProcessOutput> answerOf(const Process &question);

private:
  std::mutex mutex;
  std::map<Strings, ProcessOutput> answers;
};

} // namespace cuspill
