#include "report/Ranking.h"

#include "checks/Rules.h"

#include <algorithm>
#include <numeric>

namespace cuspill {
namespace {

auto importanceOf(const Finding &finding) {
  // Weights compare only within a check, so the table's order decides between checks.
  return std::tuple(!finding.known, finding.level, finding.evidence,
                    finding.check == regressionCheck,
                    rules().size() - positionOfRule(finding.check), finding.weight);
}

using Loss = std::array<int64_t, 7>;

Loss lossOf(const Change &change) {
  const Change::Side before = change.before.value_or(Change::Side{});
  const Change::Side after = change.after.value_or(Change::Side{});
  const auto growth = [&](auto figure) {
    return int64_t{after.figures.*figure} - int64_t{before.figures.*figure};
  };
  const bool bothKnown = before.occupancy && after.occupancy;
  const bool cannotStart =
      bothKnown && before.occupancy->blocks > 0 && after.occupancy->blocks == 0;
  const bool regression = isRegression(change);
  // Flip the sign for improvements, so that the largest of them also comes first.
  const int64_t sign = change.status == Change::Status::Improved ? -1 : 1;
  return {regression ? 1 : -static_cast<int64_t>(change.status),
          regression && change.mismatch.empty(),
          cannotStart,
          sign * growth(&ResourceUsage::spillStoreBytes),
          sign * growth(&ResourceUsage::stackBytes),
          bothKnown ? sign * (int64_t{before.occupancy->percent} - after.occupancy->percent) : 0,
          sign * growth(&ResourceUsage::registers)};
}

} // namespace

std::vector<size_t> byImportance(llvm::ArrayRef<Finding> findings) {
  std::vector<size_t> order(findings.size());
  std::iota(order.begin(), order.end(), 0);
  const auto importance = llvm::to_vector(llvm::map_range(findings, importanceOf));
  std::ranges::stable_sort(order, std::greater(), [&](size_t at) { return importance[at]; });
  return order;
}

bool isRegression(const Change &change) {
  return change.status == Change::Status::Worse ||
         (!change.before && change.after && change.after->spillBytes() > 0);
}

std::vector<const Change *> worstFirst(llvm::ArrayRef<Change> changes) {
  std::map<KernelId, std::vector<const Change *>> byKernel;
  for (const Change &change : changes)
    byKernel[change.kernel].push_back(&change);
  std::vector<std::vector<const Change *>> kernels;
  for (auto &targets : llvm::make_second_range(byKernel)) {
    std::ranges::stable_sort(targets, std::greater(), [](auto *change) { return lossOf(*change); });
    kernels.push_back(std::move(targets));
  }
  std::ranges::stable_sort(kernels, std::greater(),
                           [](const auto &targets) { return lossOf(*targets.front()); });
  std::vector<const Change *> ordered;
  for (const auto &targets : kernels)
    llvm::append_range(ordered, targets);
  return ordered;
}

} // namespace cuspill
