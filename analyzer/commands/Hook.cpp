#include "commands/Commands.h"

#include "commands/Check.h"
#include "project/Inputs.h"
#include "support/FileKinds.h"
#include "vcs/Git.h"
#include "vcs/Snapshots.h"

namespace cuspill {

namespace {

bool mayBeCode(const std::string &path) {
  return isSource(path) || isHeader(path) || isFolder(path);
}

/// pre-commit names a range of commits with --from-ref, and before a push.
std::string baseOfChange(const std::string &root) {
  const char *from = std::getenv("PRE_COMMIT_FROM_REF");
  if (from == nullptr)
    return "HEAD";
  const auto base = mergeBaseWithHead(root, from);
  return base ? base->substr(0, 12) : from;
}

/// The hook compares with the base of the change unless there is another baseline.
BaselineChoice baselineFor(const CheckRequest &request, const std::string &root) {
  using Kind = BaselineChoice::Kind;
  const BaselineChoice &chosen = request.selection.baseline;
  if (chosen.kind == Kind::Configured)
    return {Kind::ConfiguredOrRevision, baseOfChange(root)};
  if (chosen.kind == Kind::None && request.depth.compiles())
    return {Kind::Revision, baseOfChange(root)};
  return chosen;
}

/// A report on a copy of the index, as one on the work tree that still shows the staged text.
Report onWorkTree(Report report, const std::string &root, const Strings &unstaged) {
  const Sources staged = std::exchange(report.sources, Sources(root));
  for (const std::string &file : unstaged)
    report.sources.replace(file, staged.textOf(file).str());
  report.root = root;
  return report;
}

/// With no paths it checks the staged content of the staged files. The report is empty if no CUDA
/// compile reads any of them.
Expected<Report> checkCommit(const Context &context, CheckRequest request,
                             const std::string &root) {
  Selection &selection = request.selection;
  const bool staged = selection.paths.empty();
  if (Error error = expectRepository(root))
    return error;
  auto files = staged ? stagedFiles(root) : selection.paths;
  if (!files)
    return files.takeError();
  selection.mode = SelectionMode::ChangedFiles;
  selection.baseline = baselineFor(request, root);
  selection.paths.clear();
  for (const std::string &file : *files)
    if (const std::string path = joinPath(staged ? root : currentFolder(), file); mayBeCode(path))
      selection.paths.push_back(path);
  if (selection.paths.empty())
    return Report();

  auto tracked = gitRecords(root, {"ls-files", "--recurse-submodules", "-z"}, indexInForce());
  if (!tracked)
    return tracked.takeError();
  auto unstaged =
      staged ? gitRecords(root, {"diff", "--name-only", "-z"}, indexInForce()) : Strings();
  if (!unstaged)
    return unstaged.takeError();
  llvm::erase_if(*unstaged, [&](const std::string &file) {
    return !mayBeCode(joinPath(root, file)) && !file.ends_with(".yaml") && !file.ends_with(".yml");
  });
  auto snapshot = unstaged->empty() ? Snapshot() : snapshotOfIndex(root);
  if (!snapshot)
    return snapshot.takeError();
  snapshot->tracked.emplace(tracked->begin(), tracked->end());
  Report report = check(context, request, *snapshot);
  return unstaged->empty() ? std::move(report) : onWorkTree(std::move(report), root, *unstaged);
}

} // namespace

ExitStatus runHook(const Context &context, const Invocation &invocation) {
  const std::string root = rootFor({});
  auto checked = checkCommit(context, invocation.request, root);
  const Report report =
      checked
          ? std::move(*checked)
          : Report{.root = root,
                   .problems = {{root, Problem::Step::Input, llvm::toString(checked.takeError())}}};
  if (report.files == 0 && report.problems.empty() && report.notices.empty())
    return Clean;
  warnIfUncached(context, report);
  const ExitStatus status = render(report, invocation.output);
  if (!invocation.request.depth
           .compiles()) // An estimate never stops a commit, not even by failing.
    return Clean;
  llvm::outs().flush();
  if (status == FindingsAtLevel)
    llvm::errs() << "cuspill: to commit this all the same, "
                 << (report.baseline && report.baseline->kind == BaselineKind::File
                         ? "record it with 'cuspill baseline' and stage that file"
                         : "put // NOLINT(check) on the finding's line")
                 << ", or skip the hook with SKIP=cuspill\n";
  return status;
}

} // namespace cuspill
