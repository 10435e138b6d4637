#pragma once

#include "project/Planner.h"
#include "support/Cache.h"

namespace cuspill {

/// A source whose #include lines may lead to some headers.
struct Includer {
  DatabaseEntry entry;
  /// How many includes away the nearest of them is; absent if they are only not ruled out.
  std::optional<unsigned> depth;
};

/// Searches the database's sources, or else the root's .cu files. A header may be a folder.
std::vector<Includer> likelyIncluders(const Strings &headers, const Inputs &inputs,
                                      const RunOptions &options, Project &project,
                                      const Planner &planner);

/// The files that a unit includes for any of its targets, as its preprocessor finds them.
Expected<std::set<std::string>> includesOf(const Unit &unit, const Cache &cache);

} // namespace cuspill
