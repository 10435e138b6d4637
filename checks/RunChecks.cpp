#include "checks/RunChecks.h"

#include "checks/Nolint.h"
#include "checks/Rules.h"
#include "support/Files.h"
#include "support/Log.h"

namespace cuspill {

namespace {

/// The lowest of three levels: the configured one, the finding's own (Error unless the rule lowers
/// it), and Warning if the finding is only estimated.
Level levelOf(const Finding &finding, const Rule &rule, const Config &config) {
  const auto configured = config.levels.find(rule.name.str());
  return std::min({configured == config.levels.end() ? rule.level : configured->second,
                   finding.level,
                   finding.evidence == Evidence::Measured ? Level::Error : Level::Warning});
}

void placeNotes(Finding &finding, const Kernel &kernel) {
  if (!kernel.variant.empty())
    finding.notes.insert(finding.notes.begin(),
                         {"this is its variant with " + kernel.variant, kernel.location});
  // Without a line, only the name tells one definition from another.
  if (!finding.location.known())
    finding.topic += " " + kernel.familyName();
  for (Note &note : finding.notes)
    note.location = note.location.known() ? note.location : finding.location;
  if (!kernel.location.library || !finding.location.library)
    return;
  if (kernel.origin.call.known())
    finding.notes.push_back({"this call instantiates it", kernel.origin.call});
  else
    finding.notes.push_back({"this source instantiates it", {.file = kernel.id.source, .line = 1}});
}

/// What is found in a framework's code is reported at the callable that it runs, since only that is
/// the author's to change or to silence.
void moveToCallable(Finding &finding, const Rule &rule, const Kernel &kernel,
                    const Results &results, const Config &config) {
  const auto isExcluded = [&](const Location &line) {
    return config.excludes(joinPath(results.root, line.file));
  };
  const auto isAuthors = [&](const Location &line) {
    return line.known() && (line.file == kernel.location.file ||
                            (!line.library && !line.file.starts_with('/') &&
                             line.file != kernel.launcher.file && !isExcluded(line)));
  };
  const Location place = finding.location;
  if (!kernel.launcher.known() || isAuthors(place))
    return;
  // A variable or a loop of the framework that no line of the author's bears on.
  if (rule.subject == Rule::Subject::Resources &&
      llvm::none_of(finding.notes, [&](const Note &note) { return isAuthors(note.location); })) {
    if (isExcluded(place))
      return;
    if (isWithin(place.file, parentOf(kernel.launcher.file)))
      finding.level = std::min(finding.level, Level::Note);
  }
  finding.location = kernel.location;
  finding.topic += formatted(" {0}", place.line);
  finding.notes.insert(finding.notes.begin(),
                       {"that is here, in the code that launches it or that it calls", place});
}

bool isSuppressed(const Finding &finding, const Rule &rule, const Kernel &kernel,
                  const Results &results, const Config &config) {
  const auto silencedAt = [&](const Location &location) {
    return isSilenced(results.sources.textOf(location.file), location.line, rule.name);
  };

  // A callable's line and its only launch stand for the whole kernel, whose other code may be
  // shared.
  if (kernel.launcher.known() &&
      (silencedAt(kernel.location) ||
       (kernel.origin.callable.launches == 1 && silencedAt(kernel.origin.call)) ||
       (finding.location == kernel.location && silencedAt(kernel.launcher))))
    return true;
  // A regression points at whichever line was edited, but it is about the kernel.
  return silencedAt(finding.location) ||
         (rule.subject == Rule::Subject::Gate
              ? silencedAt(kernel.location)
              : config.excludes(joinPath(results.root, finding.location.file)));
}

/// Whether the baseline has the finding too, on each of its targets.
bool isKnown(const Finding &finding, const Rule &rule, const Kernel &kernel, const Diff &diff) {
  return rule.subject != Rule::Subject::Gate &&
         llvm::all_of(finding.targets, [&](const Target &target) {
           const Comparison *comparison = diff.find(kernel.id, target);
           return comparison != nullptr && comparison->before &&
                  !comparison->hasCertainRegression() &&
                  (rule.subject != Rule::Subject::Launches || !comparison->launchesChanged) &&
                  (rule.subject != Rule::Subject::Warnings || comparison->newWarnings.empty()) &&
                  (rule.subject != Rule::Subject::Stack || !comparison->newlyUnbounded);
         });
}

} // namespace

bool needsCauses(const Kernel &kernel, const Policy &policy) {
  return llvm::any_of(kernel.targets,
                      [&](const TargetFacts &facts) {
                        return facts.verdict() &&
                               facts.measured->registers > policy.thresholds.registers;
                      }) ||
         llvm::any_of(std::array{checkOccupancyCliff, checkLaunchFailure, checkBudget},
                      [&](RuleFunction *rule) { return !rule(kernel, policy).empty(); });
}

Findings runChecks(const Results &results, const Diff &diff, const Configs &configs) {
  const PhaseTimer timer("checks");
  Findings findings;
  for (const Kernel &kernel : results.kernels) {
    const Config &config = configs.of(kernel.id.source);
    const Policy policy = config.policyFor(kernel);
    for (const Rule &rule : rules()) {
      Findings found = rule.checkDiff ? rule.checkDiff(kernel, diff) : Findings();
      llvm::append_range(found, rule.check(kernel, policy));
      for (Finding &finding : found) {
        finding.check = rule.name;
        finding.level = levelOf(finding, rule, config);
        moveToCallable(finding, rule, kernel, results, config);
        if (finding.level == Level::Off || isSuppressed(finding, rule, kernel, results, config))
          continue;
        placeNotes(finding, kernel);
        finding.known = isKnown(finding, rule, kernel, diff);
        findings.push_back(std::move(finding));
      }
    }
  }
  return findings;
}

} // namespace cuspill
