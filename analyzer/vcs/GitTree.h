// The files of one git state, a commit or the index, with its submodules. It lists them at once and
// reads each on demand, so a partial clone fetches only what is asked for.
#pragma once

#include "support/Error.h"

#include <map>
#include <optional>

namespace cuspill {

/// Paths are relative to the repository's root.
class GitTree {
public:
  enum class Kind : uint8_t { File, Link, Folder, Submodule };
  struct Entry {
    Kind kind = Kind::File;
    std::string id;
    size_t repository = 0;
  };

  /// With no commit it is the index that is in force.
  static Expected<GitTree> open(const std::string &root, const std::optional<std::string> &commit);
  static GitTree empty(const std::string &root) { return GitTree(root); }

  /// Nothing if the state has no such path. A submodule's files are known once it is entered.
  std::optional<Kind> kindOf(const std::string &path) const;
  /// Lists a submodule's files, from whichever clone has its commit. It does nothing for a
  /// submodule that has never been initialised, since no build can use that.
  Error enter(const std::string &submodule);
  /// A file as a checkout would write it, or a link's target.
  Expected<std::string> read(const std::string &path) const;
  const std::map<std::string, Entry> &entries() const { return listed; }

private:
  struct Repository {
    /// Where git is run for it.
    std::string folder;
    /// Empty, or a submodule's path with a slash.
    std::string prefix;
  };

  explicit GitTree(std::string root) : root(std::move(root)) {}
  Error list(Repository repository, const std::optional<std::string> &commit);
  Strings submoduleClones() const;

  std::string root;
  std::vector<Repository> repositories;
  std::map<std::string, Entry> listed;
};

} // namespace cuspill
