// The compile database that `cuspill launch` keeps in the cache for a build that writes none.
#pragma once

#include "project/Database.h"

namespace cuspill {

/// Adds the entry to its project's database, replacing any earlier entry for the same compile. A
/// parallel build may call this from many processes at once.
Error addToRecordedDatabase(const DatabaseEntry &entry, const std::string &cacheFolder);

/// The database that was recorded for the folder, or for one above it.
std::optional<std::string> findRecordedDatabase(std::string folder, const std::string &cacheFolder);

/// The last entry for each compile whose source and build folder still exist.
Expected<std::vector<DatabaseEntry>> readRecordedDatabase(const std::string &path,
                                                          DatabaseCache &databases);

} // namespace cuspill
