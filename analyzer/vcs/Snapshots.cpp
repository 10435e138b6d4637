#include "vcs/Snapshots.h"

#include "support/Cache.h"
#include "support/Log.h"
#include "vcs/Git.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace cuspill {

namespace {

namespace fs = llvm::sys::fs;

Expected<Snapshot> emptyCopy() {
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  std::string copy = scratch->file("tree");
  if (const std::error_code error = fs::create_directory(copy))
    return failure("cannot make {0}: {1}", copy, error.message());
  return Snapshot{.copy = std::move(copy),
                  .storage = std::make_shared<ScratchFolder>(std::move(*scratch)),
                  .tracked = std::set<std::string>()};
}

/// Fills a snapshot from a repository. A prefix is empty, or a submodule's path with a slash.
class Checkout {
public:
  Checkout(const std::string &root, Snapshot &snapshot) : root(root), snapshot(snapshot) {}

  Error addCommit(const std::string &prefix, const std::string &commit) {
    const std::string index = snapshot.storage->file("index-" + digest({prefix}));
    if (Error error = gitRecords(joinPath(root, prefix),
                                 {"read-tree", "--no-recurse-submodules", commit}, index)
                          .takeError())
      return error;
    if (Error error = addIndex(prefix, index))
      return error;
    return linkUntracked(prefix, prefix.empty() ? indexInForce() : std::nullopt);
  }

  Error addIndex(const std::string &prefix, const std::optional<std::string> &index) {
    const std::string repository = joinPath(root, prefix);
    if (Error error = gitRecords(repository,
                                 {"checkout-index", "--all", "--force",
                                  "--prefix=" + snapshot.copy + "/" + prefix},
                                 index)
                          .takeError())
      return error;
    auto listing = gitRecords(repository, {"ls-files", "--stage", "-z"}, index);
    if (!listing)
      return listing.takeError();
    for (const StringRef record : *listing) { // mode id stage <tab> path
      const auto [about, name] = record.split('\t');
      const std::string path = prefix + name.str();
      if (!about.starts_with("160000")) {
        snapshot.tracked->insert(path);
        continue;
      }
      if (!exists(joinPath(root, path + "/.git")))
        continue; // The build does not use a submodule that is not initialised.
      const std::string pinned = about.split(' ').second.split(' ').first.str();
      if (!commitOf(joinPath(root, path), pinned))
        return failure(
            "the submodule {0} lacks the commit {1} that the revision uses; run git fetch in it",
            path, pinned);
      if (Error error = addCommit(path + "/", pinned))
        return error;
    }
    return Error::success();
  }

  /// Generated headers and fetched dependencies are in no revision, so the work tree's are used.
  Error linkUntracked(const std::string &prefix, const std::optional<std::string> &index) const {
    auto listing =
        gitRecords(joinPath(root, prefix), {"ls-files", "--others", "--directory", "-z"}, index);
    if (!listing)
      return listing.takeError();
    for (const StringRef record : *listing) {
      const std::string path = prefix + record.rtrim('/').str();
      const std::string link = joinPath(snapshot.copy, path);
      // A folder that was a link in the revision may lead out of the copy.
      if (exists(link) || !isWithin(resolveFolderOf(link), snapshot.copy))
        continue;
      if (!logIfError(fs::create_directories(parentOf(link)), "cannot make the folder of " + link))
        logIfError(fs::create_link(joinPath(root, path), link), "cannot make the link " + link);
    }
    return Error::success();
  }

private:
  const std::string &root;
  Snapshot &snapshot;
};

} // namespace

Expected<Snapshot> snapshotOfRevision(const std::string &root, const std::string &name) {
  const PhaseTimer timer("checking out " + name);
  if (Error error = expectRepository(root))
    return error;
  const auto commit = commitOf(root, name);
  if (!commit && name != "HEAD")
    return failure("git knows no commit '{0}'; check its name, or fetch it if the clone is shallow",
                   name);
  auto snapshot = emptyCopy();
  if (snapshot && commit) // Before the first commit, HEAD is an empty tree.
    if (Error error = Checkout(root, *snapshot).addCommit("", *commit))
      return error;
  return snapshot;
}

Expected<Snapshot> snapshotOfIndex(const std::string &root) {
  const PhaseTimer timer("checking out the index");
  auto snapshot = emptyCopy();
  if (!snapshot)
    return snapshot;
  Checkout checkout(root, *snapshot);
  if (Error error = checkout.addIndex("", indexInForce()))
    return error;
  if (Error error = checkout.linkUntracked("", indexInForce()))
    return error;
  return snapshot;
}

Expected<Snapshot> snapshotOfFiles(const std::map<std::string, std::string> &texts) {
  auto snapshot = emptyCopy();
  if (!snapshot)
    return snapshot;
  const std::string &root = snapshot->copy;
  for (const auto &[name, text] : texts) {
    const std::string path = joinPath(root, name);
    // Every folder on the way is made, so that a name with ".." in it leads somewhere.
    for (size_t end = path.find('/', root.size()); end != std::string::npos;
         end = path.find('/', end + 1))
      if (const std::string folder = path.substr(0, end); isWithin(resolvePath(folder), root))
        logIfError(fs::create_directory(folder), "cannot make " + folder);
    if (isWithin(resolvePath(path), root))
      if (Error error = writeAtomically(path, text))
        return error;
  }
  return snapshot;
}

std::vector<unsigned> changedLines(const Snapshot &past, const std::string &present,
                                   const std::string &path) {
  const std::string before = joinPath(past.copy, path);
  const std::string after = joinPath(present, path);
  if (!past.tracks(path) || readIfPresent(before) == readIfPresent(after))
    return {};
  const auto diff = valueOrLog(
      run(git(past.storage->path(), {"diff", "--no-index", "--no-ext-diff", "--no-color",
                                     "--unified=0", "--ignore-all-space", "--", before, after})),
      "cannot find the changed lines of " + path);
  std::vector<unsigned> lines;
  for (const StringRef line : linesOf(diff ? StringRef(diff->out) : "")) {
    if (!line.starts_with("@@ ")) // @@ -3,2 +3,4 @@
      continue;
    const auto [start, length] = line.split(" +").second.split(' ').first.split(',');
    unsigned first = 0;
    unsigned count = 1;
    llvm::to_integer(start, first, 10);
    llvm::to_integer(length, count, 10);
    if (count == 0)
      lines.push_back(first + 1);
    for (unsigned at = 0; at < count; ++at)
      lines.push_back(first + at);
  }
  return lines;
}

} // namespace cuspill
