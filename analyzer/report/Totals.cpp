#include "report/Totals.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace cuspill {

Strings countsByLevel(llvm::ArrayRef<Finding> findings) {
  Strings counts;
  for (const Level level : {Level::Error, Level::Warning, Level::Note})
    if (const auto count = llvm::count_if(findings, [&](auto &f) { return f.level == level; }))
      counts.push_back(counted(count, nameOf(level)));
  return counts;
}

size_t troubledFiles(const Report &report, bool fatal) {
  std::set<StringRef> files;
  for (const Problem &problem : report.problems)
    if (problem.fatal == fatal)
      files.insert(problem.file);
  return files.size();
}

bool isEstimateOnly(const Report &report) {
  return !report.kernels.empty() && llvm::none_of(report.kernels, [](const Kernel &kernel) {
    return llvm::any_of(kernel.targets,
                        [](const TargetFacts &facts) { return facts.measured.has_value(); });
  });
}

std::string totalsOf(const Report &report) {
  const Strings counts = countsByLevel(report.findings);
  const bool nothing = report.files == 0 && report.kernels.empty();
  std::string totals = formatted("{0}{1}{2}: {3}", counted(report.kernels.size(), "kernel"),
                                 report.files == 0 ? "" : " in " + counted(report.files, "file"),
                                 isEstimateOnly(report) ? ", estimated only" : "",
                                 counts.empty() ? "no findings" : llvm::join(counts, ", "));
  if (nothing)
    totals = "nothing was analysed";
  if (report.knownFindings > 0)
    totals += formatted("; {0} already in the baseline (--show-known)", report.knownFindings);
  if (const size_t files = troubledFiles(report, /*fatal=*/false))
    totals += formatted("; causes are missing for {0}", counted(files, "file"));
  if (const size_t files = troubledFiles(report, /*fatal=*/true); files > 0 && !nothing)
    totals += formatted("; {0} could not be analysed", counted(files, "file"));
  return totals;
}

std::vector<std::vector<const Problem *>> alikeProblems(const Report &report) {
  llvm::MapVector<StringRef, std::vector<const Problem *>> alike;
  for (const Problem &problem : report.problems)
    alike[problem.message].push_back(&problem);
  const auto groups = llvm::make_second_range(alike);
  return {groups.begin(), groups.end()};
}

StringRef consequenceOf(const Problem &problem) {
  if (!problem.fatal)
    return "measured, but causes are missing";
  return problem.step == Problem::Step::Baseline ? "not compared" : "not analysed";
}

} // namespace cuspill
