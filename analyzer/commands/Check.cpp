#include "commands/Check.h"

#include "baseline/Compare.h"
#include "checks/RunChecks.h"
#include "commands/Commands.h"
#include "commands/MakeReport.h"
#include "commands/OpenBaseline.h"
#include "engine/Analysis.h"
#include "suggest/ConfirmFixes.h"
#include "suggest/Suggest.h"
#include "vcs/TreeDigest.h"

namespace cuspill {

namespace {

Selection selectionOf(const CheckRequest &request) {
  Selection selection = request.selection;
  const Depth &depth = request.depth;
  if (selection.shard)
    selection.shard->options = formatted("{0} {1} {2}", depth.estimating != Estimating::None,
                                         depth.compiles(), request.showKnown);
  // Only measurements can be compared, so without them only a baseline that was named is opened.
  if (depth.measuring == Measuring::None && selection.baseline.mayBeConfigured())
    selection.baseline = {};
  selection.followDeviceLinks = depth.compiles() && selection.mode != SelectionMode::OpenFile;
  return selection;
}

Depth depthOf(const CheckRequest &request) {
  Depth depth = request.depth;
  depth.needsCauses = needsCauses;
  if (request.suggest)
    depth.detail = EstimateDetail::Profile; // It has the candidate rewrites.
  return depth;
}

/// Adds the suggestions if they were asked for, and a shard's state.
Report reportOf(const Context &context, const CheckRequest &request, const Plan &plan,
                Results results, Diff diff, Findings findings) {
  std::optional<Suggestions> suggestions;
  if (request.suggest && !plan.binaries.empty()) {
    suggestions.emplace();
    results.remarks.addProblem(plan.binaries.front().path, Problem::Step::Input,
                               "a suggestion is a change of the source, so name that instead");
  } else if (request.suggest) {
    suggestions = suggestChanges(
        context, plan, results, findings,
        {*request.suggest, request.kernel, request.showKnown, request.searchIsRequired});
  }
  if (request.confirmsFixes)
    findings = withConfirmedFixes(context, plan, std::move(findings));
  Report report =
      joinStages(std::move(results), std::move(diff), std::move(findings), std::move(suggestions));
  report.fixesConfirmed = request.confirmsFixes;
  if (const auto &shard = plan.selection.shard) {
    report.shard = {shard->index,      shard->count,   plan.run,
                    request.showKnown, report.kernels, report.findings};
    report.shard->tree = codeTreeOf(report.root);
    if (report.baseline)
      llvm::transform(report.baseline->moved, std::back_inserter(report.shard->movedHere),
                      movedKey);
  }
  return summarize(std::move(report), request.showKnown);
}

} // namespace

Report check(const Context &context, const CheckRequest &request, const Snapshot &snapshot) {
  const auto [plan, baseline] = openBaseline(select(context, selectionOf(request), snapshot));
  Results results = analyze(context, plan, depthOf(request));
  Diff diff = compare(baseline.referenceFor(context, plan, depthOf(request), results), results,
                      plan.configs);
  Findings findings = runChecks(results, diff, plan.configs);
  return reportOf(context, request, plan, std::move(results), std::move(diff), std::move(findings));
}

ExitStatus runCheck(const Context &context, const Invocation &invocation) {
  const Report report = check(context, invocation.request);
  warnIfUncached(context, report);
  return render(report, invocation.output);
}

} // namespace cuspill
