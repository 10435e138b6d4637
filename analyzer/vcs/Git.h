// The git queries that cuspill makes: commits, merge bases, and staged and ignored files.
#pragma once

#include "support/Process.h"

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

std::optional<std::string> mergeBaseWithHead(const std::string &root, const std::string &name);
/// Whether git ignores the file in the work tree, as it does a generated one.
bool isIgnored(const std::string &root, const std::string &path);
/// The files that the commit being made adds or changes. Of a merge, those that differ from both
/// parents.
Expected<Strings> stagedFiles(const std::string &root);
Error expectRepository(const std::string &root);

} // namespace cuspill
