// Matches current kernels to those in a baseline, across renames and moves. Start at
// matchKernels().
#pragma once

#include "model/Record.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace cuspill {

/// A kernel's record with the compile that it belongs to.
struct RecordRef {
  const UnitRecord *unit = nullptr;
  const KernelRecord *kernel = nullptr;
};

/// For each current kernel, the position of the same kernel among the former ones. `mayHaveMoved`
/// says whether a former kernel could now be in another source.
std::vector<std::optional<size_t>>
matchKernels(llvm::ArrayRef<RecordRef> current, llvm::ArrayRef<RecordRef> former,
             llvm::function_ref<bool(const RecordRef &)> mayHaveMoved);

/// How many of their parts two texts share, in percent.
unsigned similarity(StringRef a, StringRef b, StringRef separators);

} // namespace cuspill
