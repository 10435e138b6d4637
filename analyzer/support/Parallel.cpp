#include "support/Parallel.h"

#include "support/Process.h"

#include <llvm/Support/ThreadPool.h>

namespace cuspill {

void forEachInParallel(size_t count, unsigned threads, llvm::function_ref<void(size_t)> work) {
  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(threads));
  for (size_t index = 0; index < count; ++index)
    pool.async([work, index, flag = cancellation()] {
      cancellation() = flag;
      work(index);
    });
  pool.wait();
}

void forEachRangeInParallel(size_t count, unsigned threads,
                            llvm::function_ref<void(size_t, size_t)> work) {
  constexpr size_t length = 1000;
  if (count <= length)
    work(0, count);
  else
    forEachInParallel((count + length - 1) / length, threads, [&](size_t range) {
      work(range * length, std::min(count, (range + 1) * length));
    });
}

} // namespace cuspill
