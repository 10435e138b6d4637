#include "vcs/Revision.h"

#include "support/Cache.h"
#include "vcs/Git.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace cuspill {

Expected<Revision> Revision::checkOut(const std::string &root, const std::string &name) {
  if (Error error = expectRepository(root))
    return error;
  const auto commit = commitOf(root, name);
  if (!commit && name != "HEAD")
    return failure("git knows no commit '{0}'; check its name, or fetch it if the clone is shallow",
                   name);
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  Revision revision(root, std::move(*scratch));
  if (commit) // before the first commit everything is new
    if (Error error = revision.layOut("", *commit))
      return error;
  return revision;
}

Expected<Revision> Revision::checkOutIndex(const std::string &root) {
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  Revision revision(root, std::move(*scratch));
  if (Error error = revision.layOutIndex("", indexInForce()))
    return error;
  if (Error error = revision.linkUntracked("", indexInForce()))
    return error;
  return revision;
}

Error Revision::layOut(const std::string &prefix, const std::string &commit) {
  const std::string index = scratch.file("index-" + digest({prefix}));
  if (Error error = gitRecords(joinPath(root, prefix),
                               {"read-tree", "--no-recurse-submodules", commit}, index)
                        .takeError())
    return error;
  if (Error error = layOutIndex(prefix, index))
    return error;
  return linkUntracked(prefix, prefix.empty() ? indexInForce() : std::nullopt);
}

Error Revision::layOutIndex(const std::string &prefix, const std::optional<std::string> &index) {
  const std::string repository = joinPath(root, prefix);
  if (Error error =
          gitRecords(repository,
                     {"checkout-index", "--all", "--force", "--prefix=" + folder() + "/" + prefix},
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
      tracked.insert(path);
      continue;
    }
    if (!exists(joinPath(root, path + "/.git")))
      continue; // not initialised, so the build does not use it
    const std::string pinned = about.split(' ').second.split(' ').first.str();
    if (!commitOf(joinPath(root, path), pinned))
      return failure(
          "the submodule {0} lacks the commit {1} that the revision uses; run git fetch in it",
          path, pinned);
    if (Error error = layOut(path + "/", pinned))
      return error;
  }
  return Error::success();
}

/// Generated headers and fetched dependencies are in no revision, so today's stand in.
Error Revision::linkUntracked(const std::string &prefix,
                              const std::optional<std::string> &index) const {
  auto listing =
      gitRecords(joinPath(root, prefix), {"ls-files", "--others", "--directory", "-z"}, index);
  if (!listing)
    return listing.takeError();
  for (const StringRef record : *listing) {
    const std::string path = prefix + record.rtrim('/').str();
    const std::string link = joinPath(folder(), path);
    // A folder that was a link in the revision may lead out of the copy.
    if (exists(link) || !isWithin(resolveFolderOf(link), folder()))
      continue;
    std::ignore = llvm::sys::fs::create_directories(parentOf(link));
    std::ignore = llvm::sys::fs::create_link(joinPath(root, path), link);
  }
  return Error::success();
}

bool Revision::ignores(const std::string &path) const {
  return !llvm::errorToBool(
      runToSuccess(git(root, {"check-ignore", "--quiet", "--", path})).takeError());
}

Strings Revision::deletedFiles(const std::string &present) const {
  Strings deleted;
  llvm::copy_if(tracked, std::back_inserter(deleted),
                [&](const std::string &path) { return !exists(joinPath(present, path)); });
  return deleted;
}

std::vector<unsigned> Revision::changedLines(const std::string &path,
                                             const std::string &present) const {
  if (!tracks(path))
    return {};
  const auto diff = llvm::expectedToOptional(
      run(git(scratch.path(),
              {"diff", "--no-index", "--no-ext-diff", "--no-color", "--unified=0",
               "--ignore-all-space", "--", joinPath(folder(), path), joinPath(present, path)})));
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
