#include "commands/CommitSelection.h"

#include "support/FileKinds.h"
#include "vcs/Git.h"
#include "vcs/GitMirror.h"
#include "vcs/WorkTreeStatus.h"

#include <cstdlib>

namespace cuspill {

namespace {

/// pre-commit names a range of commits with --from-ref, and before a push.
std::optional<std::string> baseOfRange(const std::string &root) {
  const char *from = std::getenv("PRE_COMMIT_FROM_REF");
  if (from == nullptr)
    return std::nullopt;
  const auto base = mergeBaseOf(root, from, "HEAD");
  return base ? base->substr(0, 12) : from;
}

/// Appends the absolute paths that `git diff` lists and the filter accepts.
Error addChanges(const std::string &root, const Strings &arguments, Strings &paths,
                 llvm::function_ref<bool(const ChangedPath &)> wanted = nullptr) {
  auto changes = changedPaths(root, arguments);
  if (!changes)
    return changes.takeError();
  for (const ChangedPath &change : *changes)
    if (!wanted || wanted(change))
      paths.push_back(joinPath(root, change.path));
  return Error::success();
}

Error addTrackedSources(const std::string &root, Selection &selection) {
  auto tracked = gitRecords(root, {"ls-files", "--recurse-submodules", "-z"}, indexInForce());
  if (!tracked)
    return tracked.takeError();
  selection.trackedSources.emplace();
  for (const std::string &file : llvm::make_filter_range(*tracked, isSource))
    selection.trackedSources->push_back(joinPath(root, file));
  return Error::success();
}

} // namespace

Expected<CommitSelection> selectCommit(Selection selection, const std::string &root) {
  if (Error error = expectRepository(root))
    return error;
  const auto range = baseOfRange(root);
  CommitSelection commit{.base = range.value_or("HEAD"),
                         .otherParents = range ? Strings() : otherParentsOfMerge(root)};
  // The project's own hook sets this, so that a commit whose files were all filtered out is not
  // taken for a request to check everything that is staged.
  const bool named = !selection.paths.empty() || std::getenv("CUSPILL_FILES_ARE_NAMED") != nullptr;
  selection.mode = SelectionMode::ChangedFiles;
  for (std::string &path : selection.paths)
    path = joinPath(currentFolder(), path);

  // pre-commit names no deleted file, link or submodule, and of a merge only the conflicts.
  const bool addsToNamed = std::getenv("PRE_COMMIT") != nullptr;
  if (!named || addsToNamed)
    if (Error error = addChanges(root, range ? Strings{*range, "HEAD"} : Strings{"--cached"},
                                 selection.paths, [&](const ChangedPath &change) {
                                   return !named || !change.isFile || !commit.otherParents.empty();
                                 }))
      return error;
  llvm::sort(selection.paths);
  selection.paths.erase(llvm::unique(selection.paths), selection.paths.end());
  if (selection.paths.empty())
    return commit;

  for (const std::string &parent : commit.otherParents)
    if (Error error =
            addChanges(root, {"--cached", parent}, selection.changedInOtherParents.emplace_back()))
      return error;
  if (Error error = addTrackedSources(root, selection))
    return error;
  auto unstaged = named ? Strings() : WorkTreeStatus(root).differencesFrom(std::nullopt);
  if (!unstaged)
    return unstaged.takeError();
  for (const std::string &path : *unstaged)
    selection.unstaged.push_back(joinPath(root, path));
  // In a mirror, a generated header follows its template even if the build has not run since.
  const bool editsTemplate = llvm::any_of(
      selection.paths, [](StringRef path) { return !nameGeneratedFrom(path).empty(); });
  auto snapshot =
      selection.unstaged.empty() && (!editsTemplate || range) ? Snapshot() : snapshotOfIndex(root);
  if (!snapshot)
    return snapshot.takeError();
  commit.selection = std::move(selection);
  commit.snapshot = std::move(*snapshot);
  return commit;
}

} // namespace cuspill
