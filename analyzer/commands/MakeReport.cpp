#include "commands/MakeReport.h"

#include "checks/GroupFindings.h"
#include "commands/LabelReport.h"
#include "model/Cost.h"

namespace cuspill {

namespace {

using Representatives = std::map<KernelId, KernelId>;

/// Every source that includes a header compiles its kernels, mostly to the same code. This keeps
/// the first of those that agree, and returns which kernel stands for each of the others.
Representatives dropRepeats(std::vector<Kernel> &kernels) {
  // A kernel with no line is the same one in an object and in the library that has that object.
  const Location nowhere;
  const auto definitionOf = [&](const Kernel &k) {
    return std::tie(k.location.known() ? k.location : nowhere, k.id.signature);
  };
  const auto figuresOf = [](const TargetFacts &facts) {
    return std::tuple(facts.target,
                      facts.measured ? std::optional<ResourceUsage>(*facts.measured) : std::nullopt,
                      facts.estimate ? facts.estimate->registers : 0);
  };
  std::ranges::stable_sort(kernels, {}, [&](const Kernel &k) {
    return std::tuple_cat(definitionOf(k), std::tie(k.id.source));
  });
  Representatives representatives;
  std::vector<Kernel> kept;
  for (Kernel &kernel : kernels)
    if (!kept.empty() && definitionOf(kept.back()) == definitionOf(kernel) &&
        std::ranges::equal(kept.back().targets, kernel.targets, {}, figuresOf, figuresOf))
      representatives[kernel.id] = kept.back().id;
    else
      kept.push_back(std::move(kernel));
  kernels = std::move(kept);
  return representatives;
}

void redirect(KernelId &id, const Representatives &representatives) {
  if (const auto found = representatives.find(id); found != representatives.end())
    id = found->second;
}

/// The findings of kernels that spill come first: by their spills in loops, then by their bytes.
/// Otherwise the order of the source stays.
void putSpillsFirst(Findings &findings, llvm::ArrayRef<Kernel> kernels) {
  std::map<KernelId, std::pair<unsigned, unsigned>> spills;
  for (const Kernel &kernel : kernels) {
    const Cost cost = costOf(kernel);
    spills[kernel.id] = {cost.spillsInLoops, cost.spill};
  }
  std::ranges::stable_sort(findings, std::greater(),
                           [&](const Finding &finding) { return spills[finding.kernels.front()]; });
}

} // namespace

Report joinStages(Results results, Diff diff, Findings findings,
                  std::optional<Suggestions> suggestions) {
  Remarks remarks = std::move(results.remarks);
  remarks.add(diff.remarks);
  if (suggestions)
    remarks.add(suggestions->remarks);
  Report report{.root = std::move(results.root),
                .sources = std::move(results.sources),
                .files = static_cast<unsigned>(results.analysedSources.size()),
                .kernels = std::move(results.kernels),
                .findings = std::move(findings),
                .problems = {remarks.problems.begin(), remarks.problems.end()},
                .notices = std::move(remarks.notices),
                .provisional = results.provisional,
                .binaries = std::move(results.binaries)};
  if (diff.kind != BaselineKind::None)
    report.baseline = std::move(diff);
  if (suggestions) {
    report.suggestions = std::move(suggestions->confirmed);
    report.failedTrials = suggestions->failedTrials;
    report.tried = std::move(suggestions->tried);
    report.sweeps = std::move(suggestions->sweeps);
  }
  return report;
}

Report summarize(Report report, bool showKnown) {
  std::ranges::stable_sort(report.findings, {}, [](const Finding &finding) {
    return std::tie(finding.kernels.front().source);
  });
  labelAcrossCompiles(report);
  const Representatives representatives = dropRepeats(report.kernels);
  for (Finding &finding : report.findings)
    redirect(finding.kernels.front(), representatives);
  if (report.suggestions)
    for (Suggestion &suggestion : *report.suggestions)
      for (KernelId &kernel : suggestion.kernels)
        redirect(kernel, representatives);

  tellNamesakesApart(report);
  report.ofEachKernel = report.findings;

  if (report.baseline && !showKnown) {
    const auto known = std::ranges::stable_partition(report.findings, std::not_fn(&Finding::known));
    report.knownFindings = groupFindings({known.begin(), known.end()}).size();
    report.findings.erase(known.begin(), known.end());
  }
  report.findings = groupFindings(std::move(report.findings));
  putSpillsFirst(report.findings, report.kernels);
  llvm::sort(report.notices);
  return report;
}

} // namespace cuspill
