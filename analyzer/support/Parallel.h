// A parallel for loop: forEachInParallel().
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstddef>

namespace cuspill {

/// Calls work(0) to work(count - 1), starting them in order on `threads` threads. Zero means one
/// thread for each core.
void forEachInParallel(size_t count, unsigned threads, llvm::function_ref<void(size_t)> work);

/// For many small pieces of work: it calls work(first, end) for consecutive ranges, and starts no
/// thread if one range is enough.
void forEachRangeInParallel(size_t count, unsigned threads,
                            llvm::function_ref<void(size_t, size_t)> work);

} // namespace cuspill
