// The git queries that cuspill makes: commits, merge bases, and changed and tracked files.
#pragma once

#include "support/Process.h"

#include <set>

namespace cuspill {

/// A git command that takes no lock, on the repository's own index unless another is given.
Process git(const std::string &folder, const Strings &arguments,
            const std::optional<std::string> &index = std::nullopt);

/// Runs such a command, and splits its output at NULs.
Expected<Strings> gitRecords(const std::string &folder, const Strings &arguments,
                             const std::optional<std::string> &index = std::nullopt);

/// The index that git gives a hook, as it does for `commit -a` and `commit FILE`.
std::optional<std::string> indexInForce();

std::optional<std::string> commitOf(const std::string &folder, const std::string &name);

std::optional<std::string> mergeBaseOf(const std::string &root, const std::string &one,
                                       const std::string &other);
/// The parents other than HEAD of the merge commit that is being made; none for any other commit.
Strings otherParentsOfMerge(const std::string &root);

struct ChangedPath {
  std::string path;
  /// It is a regular file on the new side: not deleted, not a link and not a submodule.
  bool isFile = false;
};
/// What `git diff` lists with these arguments. It reads no file's contents from the repository.
Expected<std::vector<ChangedPath>> changedPaths(const std::string &root, const Strings &arguments);

/// The file as HEAD has it, or else empty. The path is relative to the root.
std::string committedText(const std::string &root, const std::string &path);

/// Whether git's index has the file, which is given by its absolute path.
bool isTracked(const std::string &path);
/// The files that git's index has and a sparse checkout leaves out, relative to the root.
std::set<std::string> filesOutsideSparseCheckout(const std::string &root);
Error expectRepository(const std::string &root);

} // namespace cuspill
