#include "baseline/Revision.h"

#include "support/Process.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace cuspill {
namespace {

/// A hook inherits variables that would point a submodule's commands at the outer repository.
Process git(const std::string &folder, const Strings &arguments,
            const std::optional<std::string> &index = std::nullopt) {
  Process process{.arguments = {"git", "-c", "core.sparseCheckout=false", "-c",
                                "core.splitIndex=false", "-c", "core.fsmonitor=false"},
                  .folder = folder,
                  .environment = {{"GIT_DIR", std::nullopt},
                                  {"GIT_WORK_TREE", std::nullopt},
                                  {"GIT_INDEX_FILE", index},
                                  {"GIT_OPTIONAL_LOCKS", "0"},
                                  {"GIT_LFS_SKIP_SMUDGE", "1"}}};
  llvm::append_range(process.arguments, arguments);
  return process;
}

std::optional<std::string> commitOf(const std::string &folder, const std::string &name) {
  const auto output = llvm::expectedToOptional(runToSuccess(
      git(folder, {"rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}"})));
  return output ? std::optional(StringRef(output->out).trim().str()) : std::nullopt;
}

std::vector<StringRef> recordsIn(StringRef output) {
  llvm::SmallVector<StringRef> records;
  output.split(records, '\0', -1, /*KeepEmpty=*/false);
  return {records.begin(), records.end()};
}

} // namespace

Expected<Revision> Revision::checkOut(const std::string &root, const std::string &name) {
  if (!exists(joinPath(root, ".git")))
    return failure("--against needs a git repository, and {0} is not in one", root);
  if (Error error = runToSuccess(git(root, {"rev-parse", "--git-dir"})).takeError())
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

Error Revision::layOut(const std::string &prefix, const std::string &commit) {
  const std::string repository = joinPath(root, prefix);
  const std::string index = scratch.file("index");
  for (const Strings &step :
       {Strings{"read-tree", "--no-recurse-submodules", commit},
        Strings{"checkout-index", "--all", "--force", "--prefix=" + folder() + "/" + prefix}})
    if (Error error = runToSuccess(git(repository, step, index)).takeError())
      return error;
  std::ignore = llvm::sys::fs::remove(index);

  auto listing = runToSuccess(git(repository, {"ls-tree", "-r", "-z", commit}));
  if (!listing)
    return listing.takeError();
  for (const StringRef record : recordsIn(listing->out)) { // mode type id <tab> path
    const auto [about, name] = record.split('\t');
    const std::string path = prefix + name.str();
    if (!about.starts_with("160000")) {
      tracked.insert(path);
      continue;
    }
    if (!exists(joinPath(root, path + "/.git")))
      continue; // not initialised, so the build does not use it
    const std::string pinned = about.rsplit(' ').second.str();
    if (!commitOf(joinPath(root, path), pinned))
      return failure(
          "the submodule {0} lacks the commit {1} that the revision uses; run git fetch in it",
          path, pinned);
    if (Error error = layOut(path + "/", pinned))
      return error;
  }
  return linkUntracked(prefix);
}

/// Generated headers and fetched dependencies are in no revision, so today's stand in.
Error Revision::linkUntracked(const std::string &prefix) const {
  auto listing =
      runToSuccess(git(joinPath(root, prefix), {"ls-files", "--others", "--directory", "-z"}));
  if (!listing)
    return listing.takeError();
  for (const StringRef record : recordsIn(listing->out)) {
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

Strings Revision::deletedFiles() const {
  Strings deleted;
  llvm::copy_if(tracked, std::back_inserter(deleted),
                [&](const std::string &path) { return !exists(joinPath(root, path)); });
  return deleted;
}

std::vector<unsigned> Revision::changedLines(const std::string &path) const {
  if (!tracks(path))
    return {};
  const auto diff = llvm::expectedToOptional(
      run(git(scratch.path(),
              {"diff", "--no-index", "--no-ext-diff", "--no-color", "--unified=0",
               "--ignore-all-space", "--", joinPath(folder(), path), joinPath(root, path)})));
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
