// Makes snapshots in temporary folders, and compares them. Neither the work tree nor git's index is
// changed. Paths are relative to the project's root.
#pragma once

#include "model/Snapshot.h"

#include <map>

namespace cuspill {

/// A git revision with its submodules. Untracked files are links to those of the work tree.
Expected<Snapshot> snapshotOfRevision(const std::string &root, const std::string &name);
/// The same for the commit that is being made.
Expected<Snapshot> snapshotOfIndex(const std::string &root);
/// Only these files, with these texts. A path may contain "..".
Expected<Snapshot> snapshotOfFiles(const std::map<std::string, std::string> &texts);

/// The sorted lines of a file under the folder `present` that differ from the snapshot's, or that
/// follow a deletion. Empty if the snapshot does not track the file.
std::vector<unsigned> changedLines(const Snapshot &past, const std::string &present,
                                   const std::string &path);

} // namespace cuspill
