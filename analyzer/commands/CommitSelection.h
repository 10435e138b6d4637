// Asks git what the commit that is being made changes, for the hook. See selectCommit().
#pragma once

#include "model/Snapshot.h"
#include "project/Selection.h"

namespace cuspill {

struct CommitSelection {
  /// It has no paths if the commit changes nothing.
  Selection selection;
  /// The index, or the work tree where that is the same.
  Snapshot snapshot;
  /// The revision that the commit is compared with.
  std::string base;
  Strings otherParents;
};

/// With no paths it selects what is staged. Paths are taken as pre-commit gives them: the staged
/// files that still exist, with the work tree reset to the index.
Expected<CommitSelection> selectCommit(Selection selection, const std::string &root);

} // namespace cuspill
