#include "checks/RunChecks.h"

#include "baseline/Compare.h"
#include "checks/Nolint.h"
#include "checks/Rules.h"

#include <algorithm>

namespace cuspill {
namespace {

/// A rule gives Error where it sets no limit, and an estimate is never more than a warning.
Level levelOf(const Finding &finding, Level configured) {
  return std::min({configured, finding.level,
                   finding.evidence == Evidence::Measured ? Level::Error : Level::Warning});
}

Note othersNote(const Finding &group) {
  constexpr size_t mostNamed = 3;
  const std::string base = unqualifiedName(group.kernels.front());
  const std::string archs = listed(group.archs());
  const auto others = llvm::ArrayRef(group.kernels).drop_front();
  if (llvm::all_of(others, [&](StringRef name) { return unqualifiedName(name) == base; }))
    return {formatted("that is the worst of {0} instantiations of '{1}', on {2}",
                      group.kernels.size(), base, archs),
            group.location};
  Strings names;
  for (const std::string &name : others.take_front(mostNamed))
    names.push_back("'" + shortened(name, 40) + "'");
  if (others.size() > mostNamed)
    names.push_back(counted(others.size() - mostNamed, "other kernel"));
  return {formatted("that is the worst; the same goes for {0}, on {1}", listed(names), archs),
          group.location};
}

size_t positionOf(StringRef check) {
  return llvm::find_if(rules(), [&](const Rule &rule) { return rule.name == check; }) -
         rules().begin();
}

void placeNotes(Finding &finding, const Kernel &kernel) {
  for (Note &note : finding.notes)
    note.location = note.location.known() ? note.location : finding.location;
  if (kernel.location.library && finding.location.library)
    finding.notes.push_back({"this source instantiates it", {.file = kernel.source, .line = 1}});
}

/// A regression points at whichever line was edited, but is about the kernel.
bool isLeftOut(const Finding &finding, const Kernel &kernel, Project &project) {
  const auto silencedAt = [&](const Location &location) {
    return isSilenced(project.sources.textOf(location.file), location.line, finding.check);
  };
  return silencedAt(finding.location) ||
         (finding.check == regressionCheck
              ? silencedAt(kernel.location)
              : project.excludes(kernel.source, finding.location.file));
}

/// A header's kernel is compiled by every source that includes it, mostly to the same code.
void dropRepeats(std::vector<Kernel> &kernels) {
  const auto identity = [](const Kernel &k) { return std::tie(k.location, k.id.signature); };
  const auto figuresOf = [](const TargetFacts &facts) {
    return std::tuple(facts.target,
                      facts.measured ? std::optional<ResourceUsage>(*facts.measured) : std::nullopt,
                      facts.estimate ? facts.estimate->registers : 0);
  };
  std::ranges::stable_sort(kernels, {}, &Kernel::source);
  std::ranges::stable_sort(kernels, {}, identity);
  kernels.erase(llvm::unique(kernels,
                             [&](const Kernel &a, const Kernel &b) {
                               return identity(a) == identity(b) &&
                                      std::ranges::equal(a.targets, b.targets, {}, figuresOf,
                                                         figuresOf);
                             }),
                kernels.end());
}

/// Makes one finding of those that a check has at one place. The worst speaks for the others.
std::vector<Finding> grouped(std::vector<Finding> findings) {
  std::ranges::stable_sort(findings, [](const Finding &a, const Finding &b) {
    return std::tuple(a.location, positionOf(a.check), a.topic, b.level, b.evidence, b.weight) <
           std::tuple(b.location, positionOf(b.check), b.topic, a.level, a.evidence, a.weight);
  });
  std::vector<Finding> groups;
  for (Finding &finding : findings) {
    const auto key = [](const Finding &f) {
      return std::tie(f.location, f.check, f.topic, f.level, f.evidence);
    };
    if (groups.empty() || key(groups.back()) != key(finding)) {
      groups.push_back(std::move(finding));
      continue;
    }
    Finding &group = groups.back();
    if (!llvm::is_contained(group.kernels, finding.kernels.front()))
      group.kernels.push_back(finding.kernels.front());
    llvm::append_range(group.targets, finding.targets);
    group.known &= finding.known;
    if (group.fix != finding.fix) // it would be right for only some of them
      group.fix = {};
  }
  for (Finding &group : groups) {
    llvm::sort(group.targets);
    group.targets.erase(llvm::unique(group.targets), group.targets.end());
    if (group.kernels.size() > 1)
      group.notes.insert(group.notes.begin(), othersNote(group));
  }
  return groups;
}

} // namespace

std::vector<Finding> findingsFor(llvm::ArrayRef<Kernel> kernels, Project &project) {
  std::vector<Finding> findings;
  for (const Kernel &kernel : kernels) {
    const Config &config = *project.configFor(kernel.source);
    const Policy policy = config.policyFor(kernel.id);
    for (const Rule &rule : rules()) {
      const auto configured = config.levels.find(rule.name.str());
      for (Finding &finding : rule.check(kernel, policy)) {
        finding.check = rule.name;
        finding.source = kernel.source;
        finding.level =
            levelOf(finding, configured == config.levels.end() ? rule.level : configured->second);
        if (finding.level == Level::Off || isLeftOut(finding, kernel, project))
          continue;
        placeNotes(finding, kernel);
        finding.known = rule.name != regressionCheck && isKnown(finding, kernel);
        findings.push_back(std::move(finding));
      }
    }
  }
  return findings;
}

void summarise(Report &report, bool showKnown) {
  std::ranges::stable_sort(report.findings, {}, &Finding::source);
  if (report.baseline && !showKnown) {
    const auto known = std::ranges::stable_partition(report.findings, std::not_fn(&Finding::known));
    report.baseline->knownFindings = grouped({known.begin(), known.end()}).size();
    report.findings.erase(known.begin(), known.end());
  }
  report.findings = grouped(std::move(report.findings));
  dropRepeats(report.kernels);
  llvm::sort(report.notices);
}

} // namespace cuspill
