#include "checks/GroupFindings.h"

#include "checks/Rules.h"

namespace cuspill {

namespace {

Note othersNote(const Finding &group, llvm::ArrayRef<std::string> kernels) {
  constexpr size_t mostNamed = 3;
  const std::string &base = group.kernels.front().family;
  const std::string archs = listed(group.archs());
  const auto others = kernels.drop_front();
  if (llvm::all_of(group.kernels, [&](const KernelId &kernel) { return kernel.family == base; }))
    return {formatted("that is the worst of {0} instantiations of '{1}', on {2}", kernels.size(),
                      base, archs),
            group.location};
  Strings names;
  for (const std::string &name : others.take_front(mostNamed))
    names.push_back("'" + name + "'");
  if (others.size() > mostNamed)
    names.push_back(counted(others.size() - mostNamed, "other kernel"));
  return {formatted("that is the worst; the same goes for {0}, on {1}", listed(names), archs),
          group.location};
}

} // namespace

Findings groupFindings(Findings findings) {
  std::ranges::stable_sort(findings, [](const Finding &a, const Finding &b) {
    return std::tuple(a.location, positionOfRule(a.check), a.topic, b.level, b.evidence, b.weight) <
           std::tuple(b.location, positionOfRule(b.check), b.topic, a.level, a.evidence, a.weight);
  });
  Findings groups;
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
    if (group.fix != finding.fix) // A fix must be right for all of them.
      group.fix = {};
  }
  for (Finding &group : groups) {
    llvm::sort(group.targets);
    group.targets.erase(llvm::unique(group.targets), group.targets.end());
    if (const Strings names = distinctLabels(group.kernels); names.size() > 1)
      group.notes.insert(group.notes.begin(), othersNote(group, names));
    else if (const auto variants = std::ranges::count(
                 group.kernels, true, [](const KernelId &kernel) { return kernel.isVariant; });
             variants > 1)
      group.notes.insert(
          group.notes.begin(),
          {formatted("that is the worst of {0} such variants", variants), group.location});
  }
  return groups;
}

} // namespace cuspill
