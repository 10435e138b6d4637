#include "report/WorstKernels.h"

#include "gpu/Occupancy.h"
#include "report/Rows.h"

namespace cuspill {

std::vector<const Kernel *> byCost(llvm::ArrayRef<Kernel> kernels) {
  std::vector<std::pair<std::pair<bool, Cost>, const Kernel *>> costs;
  for (const Kernel &kernel : kernels) {
    const bool cannotStart = llvm::any_of(kernel.targets, [&](const TargetFacts &facts) {
      const auto occupancy = facts.measured ? lowestOccupancy(kernel, facts) : std::nullopt;
      return occupancy && occupancy->blocks == 0;
    });
    costs.push_back({{cannotStart, costOf(kernel)}, &kernel});
  }
  std::ranges::stable_sort(costs, std::greater(), [](const auto &entry) { return entry.first; });
  const auto sorted = llvm::make_second_range(costs);
  return {sorted.begin(), sorted.end()};
}

TargetColumns::TargetColumns(llvm::ArrayRef<Kernel> kernels) {
  for (const Kernel &kernel : kernels)
    for (const TargetFacts &facts : kernel.targets)
      targets.insert(facts.target);
  hasToolkits = llvm::any_of(
      targets, [&](const Target &target) { return target.toolkit != targets.begin()->toolkit; });
}

std::string TargetColumns::titleOf(const Target &target) const {
  return labelOf(target, hasToolkits);
}

std::vector<const TargetFacts *> TargetColumns::of(const Kernel &kernel) const {
  std::vector<const TargetFacts *> row;
  for (const Target &target : targets) {
    const auto facts = std::ranges::find(kernel.targets, target, &TargetFacts::target);
    row.push_back(facts == kernel.targets.end() ? nullptr : &*facts);
  }
  return row;
}

} // namespace cuspill
