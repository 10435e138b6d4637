// Compiles a source as its build does: host side, device side and warnings. Start at
// compileWhole().
#pragma once

#include "project/Job.h"
#include "support/Cache.h"

namespace cuspill {

/// The jobs are those of one command and one toolkit. Returns what the compiler has printed, or its
/// error. Nothing is written outside a temporary folder and the cache.
Expected<std::string> compileWhole(llvm::ArrayRef<Job> jobs, const Cache &cache);

} // namespace cuspill
