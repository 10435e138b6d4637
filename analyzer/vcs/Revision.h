#pragma once

#include "support/Files.h"

#include <set>

namespace cuspill {

/// A git revision laid out in a temporary folder, submodules included. Making it changes neither
/// the work tree nor the index. Paths are relative to the repository's root.
class Revision {
public:
  static Expected<Revision> checkOut(const std::string &root, const std::string &name);

  /// The commit that is being made.
  static Expected<Revision> checkOutIndex(const std::string &root);

  /// Stands for the repository's root.
  std::string folder() const { return scratch.file("tree"); }

  /// Whether the revision has the file under version control.
  bool tracks(const std::string &path) const { return tracked.contains(path); }

  const std::set<std::string> &files() const { return tracked; }

  /// Whether git ignores the file in the work tree, as it does a generated one.
  bool ignores(const std::string &path) const;

  /// The tracked files that `present`, the work tree or a copy of it, no longer has.
  Strings deletedFiles(const std::string &present) const;

  /// The sorted lines of the present file that differ from the revision's, or that follow a
  /// deletion.
  std::vector<unsigned> changedLines(const std::string &path, const std::string &present) const;

private:
  Revision(std::string root, ScratchFolder scratch)
      : root(std::move(root)), scratch(std::move(scratch)) {}
  Error layOut(const std::string &prefix, const std::string &commit);
  Error layOutIndex(const std::string &prefix, const std::optional<std::string> &index);
  Error linkUntracked(const std::string &prefix, const std::optional<std::string> &index) const;

  std::string root;
  ScratchFolder scratch;
  std::set<std::string> tracked;
};

} // namespace cuspill
