// Finds the sources that may depend on some files, without running a compiler. It can name too
// many, so project/Dependencies.h has the last word.
#pragma once

#include "project/Planner.h"

namespace cuspill {

struct Includer {
  DatabaseEntry entry;
  /// How many includes away the nearest file is. Absent if the scan merely cannot rule it out.
  std::optional<unsigned> depth;
  /// One of the files is its configuration or one of its options files.
  bool certain = false;
  /// It has no build, and one of its #include lines has the name of one of the files.
  bool byName = false;
};

/// Searches the databases' sources, and the .cu files that no build is for. A path may be a folder,
/// or a file that has been deleted. The scan reads the work tree and the buffers.
std::vector<Includer> likelyIncluders(const Strings &paths, const Selection &selection,
                                      llvm::ArrayRef<Buffer> buffers, Planner &planner);

} // namespace cuspill
