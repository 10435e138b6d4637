#include "vcs/Git.h"

#include "support/Files.h"
#include "support/Log.h"

#include <unistd.h>

#include <cstdlib>

namespace cuspill {

namespace {

/// What a query prints. Git answers no with status 1; any other failure is logged.
std::optional<std::string> answerOf(const Process &query) {
  const auto output = valueOrLog(run(query), "cannot ask git");
  if (output && output->status > 1)
    vlog("git failed:{0}", complaintIn(output->err));
  return output && output->status == 0 ? std::optional(StringRef(output->out).trim().str())
                                       : std::nullopt;
}

} // namespace

// A hook inherits variables that would point a submodule's commands at the outer repository.
Process git(const std::string &folder, const Strings &arguments,
            const std::optional<std::string> &index) {
  Process process{
      .arguments = {"git", "-c", "core.fsmonitor=false", "-c", "diff.autoRefreshIndex=false"},
      .folder = folder,
      .environment = {{"GIT_DIR", std::nullopt},
                      {"GIT_WORK_TREE", std::nullopt},
                      {"GIT_INDEX_FILE", index},
                      {"GIT_OPTIONAL_LOCKS", "0"}}};
  llvm::append_range(process.arguments, arguments);
  return process;
}

Expected<Strings> gitRecords(const std::string &folder, const Strings &arguments,
                             const std::optional<std::string> &index) {
  auto output = runToSuccess(git(folder, arguments, index));
  if (!output)
    return output.takeError();
  llvm::SmallVector<StringRef> records;
  StringRef(output->out).split(records, '\0', -1, /*KeepEmpty=*/false);
  return Strings(records.begin(), records.end());
}

std::optional<std::string> indexInForce() {
  const char *index = std::getenv("GIT_INDEX_FILE");
  return index == nullptr ? std::nullopt : std::optional(resolvePath(index));
}

std::optional<std::string> commitOf(const std::string &folder, const std::string &name) {
  return answerOf(
      git(folder, {"rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}"}));
}

std::optional<std::string> mergeBaseOf(const std::string &root, const std::string &one,
                                       const std::string &other) {
  return answerOf(git(root, {"merge-base", "--end-of-options", one, other}));
}

Strings otherParentsOfMerge(const std::string &root) {
  Strings parents;
  // `git merge` runs the pre-merge-commit hook before it writes MERGE_HEAD, but with these set.
  for (char **entry = environ; *entry != nullptr; ++entry)
    if (StringRef name = StringRef(*entry).split('=').first; name.consume_front("GITHEAD_"))
      parents.push_back(name.str());
  if (const auto file = answerOf(git(root, {"rev-parse", "--git-path", "MERGE_HEAD"})))
    if (const auto heads = readIfPresent(joinPath(root, *file)))
      parents = wordsOf(*heads);
  llvm::erase_if(parents, [&](const std::string &name) { return !commitOf(root, name); });
  return parents;
}

Expected<std::vector<ChangedPath>> changedPaths(const std::string &root, const Strings &arguments) {
  Strings command{"diff", "--raw", "--no-renames", "--no-relative", "--ignore-submodules=untracked",
                  "-z"};
  llvm::append_range(command, arguments);
  command.emplace_back("--");
  auto records = gitRecords(root, command, indexInForce());
  if (!records)
    return records.takeError();
  std::vector<ChangedPath> paths;
  for (size_t at = 0; at + 1 < records->size(); at += 2) // ":oldMode newMode ids status", path
    paths.push_back(
        {(*records)[at + 1], StringRef((*records)[at]).split(' ').second.starts_with("100")});
  return paths;
}

std::string committedText(const std::string &root, const std::string &path) {
  const auto output = valueOrLog(runToSuccess(git(root, {"cat-file", "--filters", "HEAD:" + path})),
                                 "HEAD has no " + path);
  return output ? output->out : "";
}

bool isTracked(const std::string &path) {
  const std::string file = resolveFolderOf(path);
  const auto repository = findFolderUpward(parentOf(file), ".git");
  return repository && !answerOf(git(*repository, {"--literal-pathspecs", "ls-files", "--",
                                                   relativeTo(file, *repository)}))
                            .value_or("")
                            .empty();
}

std::set<std::string> filesOutsideSparseCheckout(const std::string &root) {
  std::set<std::string> files;
  if (!exists(joinPath(root, ".git")))
    return files;
  for (StringRef record : valueOrLog(gitRecords(root, {"ls-files", "-t", "-z"}, indexInForce()),
                                     "cannot tell whether the checkout is sparse")
                              .value_or(Strings()))
    if (record.consume_front("S ") && !exists(joinPath(root, record)))
      files.insert(record.str());
  return files;
}

Error expectRepository(const std::string &root) {
  if (!exists(joinPath(root, ".git")))
    return failure("comparing with a commit needs a git repository, and {0} is not in one", root);
  return runToSuccess(git(root, {"rev-parse", "--git-dir"})).takeError();
}

} // namespace cuspill
