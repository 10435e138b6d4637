#include "vcs/Git.h"

#include "support/Files.h"
#include "support/Log.h"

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
  Process process{.arguments = {"git", "-c", "core.sparseCheckout=false", "-c",
                                "core.splitIndex=false", "-c", "core.fsmonitor=false", "-c",
                                "diff.autoRefreshIndex=false"},
                  .folder = folder,
                  .environment = {{"GIT_DIR", std::nullopt},
                                  {"GIT_WORK_TREE", std::nullopt},
                                  {"GIT_INDEX_FILE", index},
                                  {"GIT_OPTIONAL_LOCKS", "0"},
                                  {"GIT_LFS_SKIP_SMUDGE", "1"}}};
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

std::optional<std::string> mergeBaseWithHead(const std::string &root, const std::string &name) {
  return answerOf(git(root, {"merge-base", "--end-of-options", name, "HEAD"}));
}

bool isIgnored(const std::string &root, const std::string &path) {
  return answerOf(git(root, {"check-ignore", "--quiet", "--", path})).has_value();
}

Expected<Strings> stagedFiles(const std::string &root) {
  Strings command{"diff", "--cached", "--name-only", "--no-renames", "--diff-filter=d", "-z"};
  auto files = gitRecords(root, command, indexInForce());
  if (!files || !commitOf(root, "MERGE_HEAD"))
    return files;
  command.insert(command.end(), {"MERGE_HEAD", "--"});
  auto others = gitRecords(root, command, indexInForce());
  if (!others)
    return others;
  llvm::erase_if(*files,
                 [&](const std::string &file) { return !llvm::is_contained(*others, file); });
  return files;
}

Error expectRepository(const std::string &root) {
  if (!exists(joinPath(root, ".git")))
    return failure("comparing with a commit needs a git repository, and {0} is not in one", root);
  return runToSuccess(git(root, {"rev-parse", "--git-dir"})).takeError();
}

} // namespace cuspill
