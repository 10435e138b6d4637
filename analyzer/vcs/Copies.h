// Makes a patched copy of the work tree, and compares two copies of a file.
#pragma once

#include "model/Snapshot.h"

namespace cuspill {

/// The work tree with other texts for some files. The keys are absolute paths without links.
Expected<Snapshot> snapshotWith(std::map<std::string, std::string> texts);

/// The sorted lines of the file `after` that differ from those of `before`, or that follow a
/// deletion. White space does not count. Empty if there is no file `before`.
std::vector<unsigned> changedLines(const std::string &before, const std::string &after);

} // namespace cuspill
