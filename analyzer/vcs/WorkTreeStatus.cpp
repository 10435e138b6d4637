#include "vcs/WorkTreeStatus.h"

#include "support/Files.h"
#include "support/Log.h"
#include "vcs/Git.h"

#include <llvm/ADT/StringExtras.h>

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
  auto changed = changedPaths(root, commit ? Strings{*commit} : Strings());
  auto flagged = changed ? gitRecords(root, {"ls-files", "-v", "-z"}, indexInForce())
                         : Expected<Strings>(changed.takeError());
  if (!flagged)
    return flagged.takeError();
  Strings paths;
  for (ChangedPath &each : *changed)
    if (!isOutsideSparseCheckout(each.path))
      paths.push_back(std::move(each.path));
  // Git does not look at a file that is marked assume-unchanged or skip-worktree.
  for (const StringRef record : *flagged)
    if (!record.starts_with("H ") && exists(joinPath(root, record.drop_front(2))))
      paths.push_back(record.drop_front(2).str());
  for (const std::string &path : looseFiles())
    if (standingOf(path) == Standing::Loose)
      paths.push_back(path);
  return paths;
}

} // namespace cuspill
