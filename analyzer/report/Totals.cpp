#include "report/Totals.h"

#include "report/Folding.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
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

size_t comparedKernels(const Report &report) {
  return llvm::count_if(report.kernels, [&](const Kernel &kernel) {
    return report.baseline && report.baseline->comparisons.contains(kernel.id);
  });
}

std::string describeOmissions(const Diff &diff, llvm::function_ref<std::string(StringRef)> quote) {
  constexpr size_t mostNamed = 4;
  constexpr std::array reasons{"cannot be measured",          "the old version cannot be measured",
                               "not in the compile database", "excluded",
                               "a target has no record",      "outside the sparse checkout"};
  std::map<Omission::Reason, llvm::SetVector<std::string, Strings, std::set<std::string>>> names;
  const Coverage coverage = diff.coverage.value_or(Coverage());
  for (const Omission &omission : coverage.omissions)
    names[omission.reason].insert(
        omission.kernel.empty() ? omission.source : "'" + shortened(omission.kernel, 44) + "'");
  Strings parts;
  for (const auto &[reason, all] : names) {
    Strings shown;
    for (const std::string &name : all.getArrayRef().take_front(mostNamed))
      shown.push_back(quote(name));
    if (all.size() > mostNamed)
      shown.push_back(counted(all.size() - mostNamed, "other"));
    parts.push_back(formatted("{0} ({1})", listed(shown), reasons.at(static_cast<size_t>(reason))));
  }
  return llvm::join(parts, ", ");
}

std::string totalsOf(const Report &report, llvm::ArrayRef<Finding> findings) {
  const Strings counts = countsByLevel(findings);
  const char *clean = report.kernels.empty() ? "nothing to check" : "no findings";
  const bool nothing = report.files == 0 && report.kernels.empty();
  std::string totals = formatted("{0}{1}{2}: {3}", counted(report.kernels.size(), "kernel"),
                                 report.files == 0 ? "" : " in " + counted(report.files, "file"),
                                 isEstimateOnly(report) ? ", estimated only" : "",
                                 counts.empty() ? clean : llvm::join(counts, ", "));
  if (nothing)
    totals = "nothing was analysed";
  if (report.knownFindings > 0)
    totals += formatted("; {0} already in the baseline (--show-known)", hiddenForReaders(report));
  if (const size_t files = troubledFiles(report, /*fatal=*/false))
    totals += formatted("; causes are missing for {0}", counted(files, "file"));
  if (const size_t files = troubledFiles(report, /*fatal=*/true); files > 0 && !nothing)
    totals += formatted("; {0} could not be analysed", counted(files, "file"));
  if (report.baseline && report.baseline->coverage) {
    totals += formatted("; compared {0} in {1}", counted(comparedKernels(report), "kernel"),
                        counted(report.baseline->coverage->sources, "source"));
    if (report.baseline->omitsAny())
      totals += "; not compared: " +
                describeOmissions(*report.baseline, [](StringRef name) { return name.str(); });
  }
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
