// Runs a compile of the user's own build, and records it for later checks. See launchCompile().
#pragma once

#include "support/Cache.h"
#include "support/Error.h"

namespace cuspill {

/// Runs the command, and returns its exit status. Where it can, it records the command and its
/// figures in the cache. A failure to record is logged, and does not affect the compile.
Expected<int> launchCompile(const Strings &command, const std::string &cacheFolder);

} // namespace cuspill
