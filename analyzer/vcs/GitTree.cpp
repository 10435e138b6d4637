#include "vcs/GitTree.h"

#include "support/Files.h"
#include "support/Log.h"
#include "vcs/Git.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/SHA1.h>
#include <llvm/Support/SHA256.h>

namespace cuspill {

namespace {

bool isBlob(StringRef bytes, StringRef id) {
  constexpr size_t sha1Length = 40;
  std::string object = formatted("blob {0}", bytes.size());
  (object += '\0') += bytes;
  const auto data = llvm::arrayRefFromStringRef(object);
  return id == (id.size() == sha1Length
                    ? llvm::toHex(llvm::SHA1::hash(data), /*LowerCase=*/true)
                    : llvm::toHex(llvm::SHA256::hash(data), /*LowerCase=*/true));
}

/// A submodule's name may have slashes, so its clone may lie several folders down.
void addClonesUnder(const std::string &folder, Strings &clones) {
  std::error_code end;
  for (llvm::sys::fs::directory_iterator entry(folder, end), last; !end && entry != last;
       entry.increment(end)) {
    const bool isClone = exists(joinPath(entry->path(), "HEAD"));
    if (isClone)
      clones.push_back(entry->path());
    addClonesUnder(isClone ? joinPath(entry->path(), "modules") : entry->path(), clones);
  }
}

Expected<std::string> outputOf(const Process &process) {
  auto output = runToSuccess(process);
  if (!output)
    return output.takeError();
  return std::move(output->out);
}

} // namespace

Expected<GitTree> GitTree::open(const std::string &root, const std::optional<std::string> &commit) {
  GitTree tree(root);
  if (Error error = tree.list({root, ""}, commit))
    return error;
  return tree;
}

Error GitTree::list(Repository repository, const std::optional<std::string> &commit) {
  auto records =
      commit ? gitRecords(repository.folder, {"ls-tree", "-r", "--full-tree", "-z", *commit})
             : gitRecords(repository.folder, {"ls-files", "--stage", "-z"}, indexInForce());
  if (!records)
    return records.takeError();
  for (const StringRef record : *records) { // "mode type id" or "mode id stage", a tab, the path
    const auto [about, name] = record.split('\t');
    const auto [mode, rest] = about.split(' ');
    Kind kind = mode == "120000" ? Kind::Link : Kind::File;
    kind = mode == "160000" ? Kind::Submodule : kind;
    listed.emplace_hint(listed.end(), repository.prefix + name.str(),
                        Entry{kind, (commit ? rest.split(' ').second : rest.split(' ').first).str(),
                              repositories.size()});
  }
  repositories.push_back(std::move(repository));
  return Error::success();
}

std::optional<GitTree::Kind> GitTree::kindOf(const std::string &path) const {
  if (const auto found = listed.find(path); found != listed.end())
    return found->second.kind;
  const auto inside = listed.lower_bound(path + "/");
  return inside != listed.end() && isWithin(inside->first, path) ? std::optional(Kind::Folder)
                                                                 : std::nullopt;
}

/// A submodule may have been moved or removed since the commit.
Strings GitTree::submoduleClones() const {
  Strings clones;
  for (const StringRef record :
       valueOrLog(gitRecords(root, {"ls-files", "--stage", "-z"}), "cannot list the submodules")
           .value_or(Strings()))
    if (const std::string folder = joinPath(root, record.split('\t').second);
        record.starts_with("160000") && exists(joinPath(folder, ".git")))
      clones.push_back(folder);
  if (const auto modules = valueOrLog(outputOf(git(root, {"rev-parse", "--git-path", "modules"})),
                                      "cannot find the submodules' clones"))
    addClonesUnder(joinPath(root, StringRef(*modules).rtrim('\n')), clones);
  return clones;
}

Error GitTree::enter(const std::string &submodule) {
  Entry &entry = listed.at(submodule);
  const std::string here = joinPath(root, submodule);
  const bool initialised = exists(joinPath(here, ".git"));
  entry.kind = Kind::Folder;
  if (initialised && commitOf(here, entry.id))
    return list({here, submodule + "/"}, entry.id);
  for (const std::string &clone : submoduleClones())
    if (commitOf(clone, entry.id))
      return list({clone, submodule + "/"}, entry.id);
  if (!initialised)
    return Error::success();
  return failure(
      "the submodule {0} lacks the commit {1} that the revision uses; run git fetch in it",
      submodule, entry.id);
}

Expected<std::string> GitTree::read(const std::string &path) const {
  const Entry &entry = listed.at(path);
  const auto &[folder, prefix] = repositories[entry.repository];
  if (entry.kind == Kind::Link)
    return outputOf(git(folder, {"cat-file", "blob", entry.id}));
  if (auto today = readIfPresent(joinPath(root, path)); today && isBlob(*today, entry.id))
    return std::move(*today);

  Strings command{"cat-file", "--filters", "--path=" + path.substr(prefix.size()), entry.id};
  auto text = outputOf(git(folder, command));
  if (!text || !text->starts_with("version https://git-lfs."))
    return text;
  // Today's attributes no longer say that the file is in LFS.
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  if (Error error = writeAtomically(scratch->file("attributes"), "* filter=lfs\n"))
    return error;
  command.insert(command.begin(), {"-c", "core.attributesFile=" + scratch->file("attributes")});
  return outputOf(git(folder, command));
}

} // namespace cuspill
