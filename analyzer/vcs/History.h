// The commits between two revisions, with the paths that each changes. It reads no file's contents.
#pragma once

#include "support/Error.h"

namespace cuspill {

struct Commit {
  std::string hash;
  Strings parents;
  std::string subject;
  /// Relative to the root. For a merge, those that differ from any parent.
  Strings paths;
};

/// The descendants of `from` that lead to `to`, each a child of the one before, ending with `to`.
/// At a merge it takes the first parent that descends from `from`. Both are full hashes. Empty if
/// `from` is no ancestor of `to`.
Expected<std::vector<Commit>> lineOfDescent(const std::string &root, const std::string &from,
                                            const std::string &to);

/// The unified diff of two commits, for those of the paths that differ.
Expected<std::string> diffOf(const std::string &root, const std::string &from,
                             const std::string &to, const Strings &paths);

} // namespace cuspill
