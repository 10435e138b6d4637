// Finds the sources that may include a header, without running a compiler.
#pragma once

#include "project/Planner.h"

namespace cuspill {

/// A source whose #include lines may lead to one of the headers.
struct Includer {
  DatabaseEntry entry;
  /// How many includes away the nearest header is. Absent if the scan merely cannot rule it out.
  std::optional<unsigned> depth;
};

/// Searches the database's sources, or else the root's .cu files. A header may be a folder.
std::vector<Includer> likelyIncluders(const Strings &headers, SelectionMode mode,
                                      const Snapshot &snapshot, Planner &planner);

} // namespace cuspill
