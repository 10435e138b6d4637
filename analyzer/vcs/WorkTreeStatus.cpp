#include "vcs/WorkTreeStatus.h"

#include "support/Files.h"
#include "support/Log.h"
#include "vcs/Git.h"

#include <llvm/ADT/StringExtras.h>

#include <future>

namespace cuspill {

const WorkTreeStatus::Paths &WorkTreeStatus::listing(std::optional<Paths> &known,
                                                     const Strings &arguments) {
  if (!known) {
    const Strings files =
        valueOrLog(gitRecords(root, arguments, indexInForce()), "cannot list the work tree's files")
            .value_or(Strings());
    known.emplace(files.begin(), files.end());
  }
  return *known;
}

const WorkTreeStatus::Paths &WorkTreeStatus::looseFiles() {
  return listing(loose, {"ls-files", "--others", "--exclude-standard", "-z"});
}

WorkTreeStatus::Standing WorkTreeStatus::standingOf(const std::string &path) {
  const Paths &indexed = listing(tracked, {"ls-files", "--recurse-submodules", "-z"});
  if (indexed.contains(path))
    return Standing::Tracked;
  if (!looseFiles().contains(path))
    return Standing::Generated;
  for (std::string folder = parentOf(path); !folder.empty(); folder = parentOf(folder)) {
    if (const auto next = indexed.lower_bound(folder + "/");
        next != indexed.end() && isWithin(*next, folder))
      break;
    for (const char *mark : {"CMakeCache.txt", "build.ninja", "compile_commands.json"})
      if (looseFiles().contains(joinPath(folder, mark)))
        return Standing::Generated;
  }
  return Standing::Loose;
}

bool WorkTreeStatus::isOutsideSparseCheckout(const std::string &path) {
  if (exists(joinPath(root, path)))
    return false;
  if (!sparse)
    sparse = filesOutsideSparseCheckout(root);
  return sparse->contains(path);
}

Expected<Strings> WorkTreeStatus::differencesFrom(const std::optional<std::string> &commit) {
  // Unlike `git diff`, this compares the contents of a touched file without rewriting the index.
  auto status = std::async(std::launch::async, [&] {
    return gitRecords(root,
                      {"status", "--porcelain", "--no-renames", "--untracked-files=all",
                       "--ignore-submodules=untracked", "-z"},
                      indexInForce());
  });
  auto flagged = gitRecords(root, {"ls-files", "-v", "-z"}, indexInForce());
  auto staged = commit ? changedPaths(root, {"--cached", *commit}) : std::vector<ChangedPath>();
  auto modified = status.get();
  if (Error error = llvm::joinErrors(modified.takeError(),
                                     llvm::joinErrors(flagged.takeError(), staged.takeError())))
    return error;

  std::set<std::string> paths;
  for (ChangedPath &change : *staged)
    paths.insert(std::move(change.path));
  loose.emplace();
  for (const StringRef record : *modified) // The index's state, the work tree's, a blank, the path.
    if (record[1] == '?')
      loose->insert(record.drop_front(3).rtrim('/').str());
    else if (record[1] != ' ')
      paths.insert(record.drop_front(3).str());
  // Git does not look at a file that is marked assume-unchanged or skip-worktree.
  for (const StringRef record : *flagged)
    if (!record.starts_with("H ") && exists(joinPath(root, record.drop_front(2))))
      paths.insert(record.drop_front(2).str());
  for (const std::string &path : *loose)
    if (standingOf(path) == Standing::Loose)
      paths.insert(path);
  std::erase_if(paths, [&](const std::string &path) { return isOutsideSparseCheckout(path); });
  return Strings(paths.begin(), paths.end());
}

} // namespace cuspill
