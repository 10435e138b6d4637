#pragma once

#include "project/Database.h"
#include "support/Cache.h"

namespace cuspill {

/// Runs a build's compile command, and gives its status. Where it can, it records the command and
/// its figures in the cache; where it cannot, the compile is none the worse.
Expected<int> launchCompile(const Strings &command, const std::string &cacheFolder);

/// The database of the commands that were recorded for the folder or one above it.
std::optional<std::string> findRecordedDatabase(std::string folder, const std::string &cacheFolder);

/// Whether its source and its build folder are still there.
bool isCurrent(const DatabaseEntry &entry);

} // namespace cuspill
