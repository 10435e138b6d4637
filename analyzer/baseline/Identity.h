// Matches current kernels to those in a baseline: by name first, and then by their code. Start at
// matchKernels().
#pragma once

#include "model/Record.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace cuspill {

/// A kernel's record on one target, with the compile that it belongs to.
struct RecordRef {
  const UnitRecord *unit = nullptr;
  const KernelRecord *kernel = nullptr;
  const TargetRecord *target = nullptr;
};

/// The numbers are positions among the former kernels.
struct Match {
  size_t former = 0;
  /// It is no regression if it is no worse than one of these, either.
  std::vector<size_t> alternatives;
  /// The former kernel has a successor of its own, and this is one more.
  bool additional = false;
};

/// Both lists are for one target. `mayHaveMoved` says whether a former kernel could now be in
/// another source. docs/baselines.md lists the rules.
std::vector<std::optional<Match>>
matchKernels(llvm::ArrayRef<RecordRef> current, llvm::ArrayRef<RecordRef> former,
             llvm::function_ref<bool(const RecordRef &)> mayHaveMoved);

/// How many of their parts two texts share, in percent.
unsigned similarity(StringRef a, StringRef b, StringRef separators);

} // namespace cuspill
