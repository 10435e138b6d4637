#include "engine/HostCalls.h"

namespace cuspill {

void attributeHostCalls(llvm::ArrayRef<InspectedTarget> kernels, const OutlineIndex &index) {
  const auto isOpen = [&](const CompilerWarning &warning) {
    return warning.kind == CompilerWarning::Kind::HostCall && !warning.location.library;
  };
  if (index.outline.functions.empty() || llvm::none_of(kernels, [&](const InspectedTarget &each) {
        return llvm::any_of(each.facts->measured->warnings, isOpen);
      }))
    return;
  std::vector<std::set<unsigned>> reached;
  std::set<unsigned> reachedByAny;
  for (const InspectedTarget &each : kernels) {
    const auto function = index.at(each.kernel->definition()).function;
    reached.push_back(function ? index.reachedFrom(*function) : std::set<unsigned>());
    reachedByAny.insert(reached.back().begin(), reached.back().end());
  }
  for (const auto [each, own] : llvm::zip(kernels, reached)) {
    std::vector<CompilerWarning> kept;
    for (CompilerWarning &warning : each.facts->measured->warnings) {
      // All instantiations share one function of the outline, and this one may be the host's.
      const auto isInDeviceCode = [&](const Location &line) {
        return line.library || index.at(line).function;
      };
      if (isOpen(warning) && !warning.instantiatedAt.empty() &&
          llvm::none_of(warning.instantiatedAt, isInDeviceCode))
        continue;
      // The outline has all device code, but not the calls that a library makes to it.
      const auto caller = index.at(warning.location).function;
      const bool here = caller && own.contains(*caller);
      warning.attributed |= here;
      if (!isOpen(warning) || here || (caller && !reachedByAny.contains(*caller)))
        kept.push_back(std::move(warning));
    }
    each.facts->measured->warnings = std::move(kept);
  }
}

} // namespace cuspill
