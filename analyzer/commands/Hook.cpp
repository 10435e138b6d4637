#include "commands/Commands.h"

#include "commands/Check.h"
#include "commands/CommitSelection.h"
#include "project/Inputs.h"

namespace cuspill {

namespace {

/// The hook compares with the base of the change unless there is another baseline.
BaselineChoice baselineFor(const CheckRequest &request, const CommitSelection &commit) {
  using Kind = BaselineChoice::Kind;
  const BaselineChoice &chosen = request.selection.baseline;
  if (chosen.kind == Kind::Configured)
    return {Kind::ConfiguredOrRevision, commit.base, commit.otherParents};
  if (chosen.kind == Kind::None && request.depth.compiles())
    return {Kind::Revision, commit.base, commit.otherParents};
  return chosen;
}

/// The report is empty if no CUDA compile depends on what the commit changes.
Expected<Report> checkCommit(const Context &context, CheckRequest request,
                             const std::string &root) {
  auto commit = selectCommit(request.selection, root);
  if (!commit)
    return commit.takeError();
  if (commit->selection.paths.empty())
    return Report();
  commit->selection.baseline = baselineFor(request, *commit);
  request.selection = std::move(commit->selection);
  return check(context, request, commit->snapshot);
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
  // An estimate never stops a commit, not even by failing.
  if (!invocation.request.depth.compiles())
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
