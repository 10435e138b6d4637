// Makes a patched copy of the work tree, and compares two copies of a file.
#pragma once

#include "model/Diff.h"
#include "model/Snapshot.h"

namespace cuspill {

/// The work tree with other texts for some files. The keys are absolute paths without links.
Expected<Snapshot> snapshotWith(std::map<std::string, std::string> texts);

/// How the file `after` differs from `before`, under the given name. White space does not count.
/// Empty if there is no file `before`.
std::vector<Hunk> hunksBetween(const std::string &before, const std::string &after,
                               const std::string &name);

} // namespace cuspill
