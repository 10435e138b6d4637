#include "report/Subjects.h"

#include <algorithm>

namespace cuspill {
namespace {

bool hasLine(const TargetFacts &facts, const Location &place) {
  const auto isThere = [&](const auto &thing) { return thing.location.sameLine(place); };
  if (isThere(facts.bounds) || llvm::any_of(facts.inMemory, isThere))
    return true;
  if (facts.estimate && llvm::any_of(facts.estimate->causes, isThere))
    return true;
  if (!facts.measured)
    return false;
  const auto lines = facts.measured->sourceLines.find(place.file);
  return lines != facts.measured->sourceLines.end() &&
         llvm::binary_search(lines->second, place.line);
}

/// Higher for a kernel that the finding is more surely about.
std::array<bool, 4> closeness(const Kernel &kernel, const Finding &finding) {
  const Location &place = finding.location;
  const auto atKernel = [&](const auto &said) { return said.location.sameLine(kernel.location); };
  return {atKernel(finding) || llvm::any_of(kernel.launches,
                                            [&](const KernelLaunch &launch) {
                                              return launch.location.sameLine(place);
                                            }),
          llvm::any_of(finding.notes, atKernel),
          llvm::any_of(kernel.targets, [&](auto &facts) { return hasLine(facts, place); }),
          place.file == kernel.location.file || place.file == kernel.source};
}

} // namespace

Subjects::Subjects(llvm::ArrayRef<Kernel> kernels) {
  for (const Kernel &kernel : kernels)
    byName[kernel.id.name].push_back(&kernel);
}

std::vector<const Kernel *> Subjects::of(const Finding &finding) const {
  const auto rank = [&](const Kernel *kernel) { return closeness(*kernel, finding); };
  std::vector<const Kernel *> subjects;
  for (const std::string &name : finding.kernels) {
    const auto namesakes = byName.find(name);
    if (namesakes == byName.end())
      continue;
    const auto best = rank(std::ranges::max(namesakes->second, {}, rank));
    llvm::copy_if(namesakes->second, std::back_inserter(subjects),
                  [&](const Kernel *kernel) { return rank(kernel) == best; });
  }
  return subjects;
}

} // namespace cuspill
