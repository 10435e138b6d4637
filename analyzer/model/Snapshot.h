// The tree of sources that a run reads: the work tree, an editor's buffers over it, or a copy that
// stands in for it. vcs/Snapshots.h makes the copies.
#pragma once

#include "support/Files.h"

#include <memory>
#include <set>

namespace cuspill {

/// A default-constructed Snapshot is the work tree.
struct Snapshot {
  /// The folder that stands in for the project's root: git's index, a revision, or a patched copy.
  /// Empty for the work tree.
  std::string copy;
  /// Keeps the copy on disk for as long as a snapshot refers to it.
  std::shared_ptr<const ScratchFolder> storage;
  /// Unsaved text, which takes the place of the files' own. Only estimates can read it.
  std::vector<Buffer> buffers;
  /// The files under version control, relative to the root, if git was asked for them.
  std::optional<std::set<std::string>> tracked;

  /// These two take absolute paths.
  bool has(const std::string &path) const {
    return exists(path) || findBuffer(buffers, path) != nullptr;
  }
  std::optional<std::string> read(const std::string &path) const {
    return currentBytes(buffers, path);
  }
  /// Takes a path relative to the root.
  bool tracks(const std::string &path) const { return tracked && tracked->contains(path); }
};

} // namespace cuspill
