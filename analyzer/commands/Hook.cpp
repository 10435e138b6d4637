#include "commands/Hook.h"

#include "commands/Check.h"
#include "project/ConfigTree.h"
#include "project/Inputs.h"
#include "vcs/Git.h"
#include "vcs/Revision.h"

namespace cuspill {
namespace {

bool mayBeCode(const std::string &path) {
  return isSource(path) || isHeader(path) || isFolder(path);
}

/// A deleted file has no kernel to get worse. Of a merge, only what is in neither parent is new.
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

/// pre-commit names a range of commits with --from-ref, and before a push.
std::string baseOfChange(const std::string &root) {
  const char *from = std::getenv("PRE_COMMIT_FROM_REF");
  if (from == nullptr)
    return "HEAD";
  const auto base = llvm::expectedToOptional(
      runToSuccess(git(root, {"merge-base", "--end-of-options", from, "HEAD"})));
  return base ? StringRef(base->out).trim().take_front(12).str() : from;
}

/// The copy is gone by the time that the report is printed.
void leaveCopy(Report &report, const std::string &root, const Strings &unstaged) {
  const Sources staged = std::exchange(report.sources, Sources(root));
  for (const std::string &file : unstaged)
    report.sources.replace(file, staged.textOf(file).str());
  report.root = root;
}

/// Or a commit that mends a broken file could not be made.
void forgiveThePast(Report &report) {
  llvm::erase_if(report.problems, [&](const Problem &problem) {
    const bool past = problem.step == Problem::Step::Baseline &&
                      StringRef(problem.message).starts_with("cannot be compared");
    if (past)
      report.notices.push_back(problem.file + " " + problem.message);
    return past;
  });
}

Expected<std::optional<Report>> judge(RunOptions options, const std::string &root) {
  const bool staged = options.paths.empty();
  if (Error error = expectRepository(root))
    return error;
  auto files = staged ? stagedFiles(root) : options.paths;
  if (!files)
    return files.takeError();
  options.paths.clear();
  for (const std::string &file : *files)
    if (const std::string path = joinPath(staged ? root : currentFolder(), file); mayBeCode(path))
      options.paths.push_back(path);
  if (options.paths.empty())
    return std::nullopt;

  auto known = gitRecords(root, {"ls-files", "--recurse-submodules", "-z"}, indexInForce());
  if (!known)
    return known.takeError();
  options.knownFiles.emplace(known->begin(), known->end());
  auto unstaged =
      staged ? gitRecords(root, {"diff", "--name-only", "-z"}, indexInForce()) : Strings();
  if (!unstaged)
    return unstaged.takeError();
  llvm::erase_if(*unstaged, [&](const std::string &file) {
    return !mayBeCode(joinPath(root, file)) && !file.ends_with(".yaml") && !file.ends_with(".yml");
  });
  std::optional<Revision> copy;
  if (!unstaged->empty()) {
    auto index = Revision::checkOutIndex(root);
    if (!index)
      return index.takeError();
    options.copy = copy.emplace(std::move(*index)).folder();
  }

  Report report = check(options);
  if (copy)
    leaveCopy(report, root, *unstaged);
  forgiveThePast(report);
  if (report.files == 0 && report.problems.empty() && report.notices.empty())
    return std::nullopt;
  return report;
}

} // namespace

std::optional<Report> checkCommit(RunOptions options) {
  const std::string root = Project::rootFor({});
  options.onlyCuda = options.borrowFlags = true;
  options.fallbackRevision = baseOfChange(root);
  auto report = judge(std::move(options), root);
  if (report)
    return std::move(*report);
  return Report{.root = root,
                .problems = {{root, Problem::Step::Input, llvm::toString(report.takeError())}}};
}

} // namespace cuspill
