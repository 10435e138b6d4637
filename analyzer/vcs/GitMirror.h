// Makes snapshots of a git revision and of the index. Neither the work tree nor the index changes.
#pragma once

#include "model/Snapshot.h"

namespace cuspill {

/// Before the first commit, HEAD is an empty tree.
Expected<Snapshot> snapshotOfRevision(const std::string &root, const std::string &name);
/// The commit that is being made.
Expected<Snapshot> snapshotOfIndex(const std::string &root);

} // namespace cuspill
