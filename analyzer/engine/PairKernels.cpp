#include "engine/PairKernels.h"

#include "model/KernelName.h"
#include "model/TemplateArguments.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace cuspill {
namespace {

/// Ever looser ways to know a kernel again. The compilers number lambdas differently, so one
/// number can mean two lambdas, and they spell dependent parameter types differently.
using Keys = std::array<std::string, 5>;

struct Side {
  std::string name;
  Keys keys;
  bool paired = false;
};

Side sideOf(const auto &kernel) {
  const KernelName id = KernelName::ofSymbol(kernel.symbol);
  // The first lambda of a function has no number, and must sort before the others.
  return {replaceAll(replaceAll(id.name, "'lambda'", "'lambda!'"), "$_", "'lambda"),
          {withoutLambdaNumbers(id.signature), withoutLambdaNumbers(id.name),
           withPlainLambdas(id.name), withoutLambdaDetails(id.name),
           formatted("{0} {1}", unqualifiedName(id.name), kernel.location.file)}};
}

bool hasCodeFrom(const MeasuredKernel &kernel, const Callable &callable) {
  const auto lines = kernel.measurement.sourceLines.find(callable.location.file);
  if (lines == kernel.measurement.sourceLines.end())
    return false;
  const auto first = llvm::lower_bound(lines->second, callable.firstLine);
  return first != lines->second.end() && *first <= callable.lastLine;
}

class Pairing {
public:
  Pairing(llvm::ArrayRef<MeasuredKernel> measured, llvm::ArrayRef<EstimatedKernel> estimated)
      : partners(measured.size()), measured(measured), estimated(estimated),
        sides{llvm::map_to_vector<0>(measured, sideOf<MeasuredKernel>),
              llvm::map_to_vector<0>(estimated, sideOf<EstimatedKernel>)} {}

  void pairBy(size_t key) {
    constexpr size_t keysWithParameters = 3;
    std::map<StringRef, Group> groups;
    for (const size_t side : {0, 1})
      for (const auto [at, kernel] : llvm::enumerate(sides.at(side)))
        if (!kernel.paired)
          groups[kernel.keys.at(key)].at(side).push_back(at);
    for (Group &group : llvm::make_second_range(groups)) {
      if (group[0].size() > 1 || group[1].size() > 1)
        pairByLines(group);
      if (group[0].size() == group[1].size() && (group[0].size() == 1 || key < keysWithParameters))
        pairInOrder(group);
    }
  }

  std::vector<std::optional<size_t>> partners;

private:
  /// Positions among the measured kernels, and among the estimated ones.
  using Group = std::array<std::vector<size_t>, 2>;

  void pair(size_t ours, size_t theirs) {
    partners[ours] = theirs;
    sides[0][ours].paired = sides[1][theirs].paired = true;
  }

  /// Pairs each callable with the one kernel that has code from its lines, and drops the pair.
  void pairByLines(Group &group) {
    std::map<size_t, std::vector<size_t>> candidates;
    for (const size_t theirs : group[1]) {
      const auto running = llvm::filter_to_vector(group[0], [&](size_t ours) {
        return hasCodeFrom(measured[ours], estimated[theirs].origin.callable);
      });
      if (running.size() == 1)
        candidates[running.front()].push_back(theirs);
    }
    for (const auto &[ours, theirs] : candidates)
      if (theirs.size() == 1)
        pair(ours, theirs.front());
    for (const size_t side : {0, 1})
      llvm::erase_if(group.at(side), [&](size_t at) { return sides.at(side)[at].paired; });
  }

  /// Both compilers number the lambdas that have one signature in the order of the source.
  void pairInOrder(Group &group) {
    for (const size_t side : {0, 1})
      std::ranges::stable_sort(group.at(side), [&](size_t a, size_t b) {
        return StringRef(sides.at(side)[a].name).compare_numeric(sides.at(side)[b].name) < 0;
      });
    for (const auto [ours, theirs] : llvm::zip(group[0], group[1]))
      if (group[0].size() == 1 || hasLambda(sides[0][ours].name))
        pair(ours, theirs);
  }

  llvm::ArrayRef<MeasuredKernel> measured;
  llvm::ArrayRef<EstimatedKernel> estimated;
  std::array<llvm::SmallVector<Side, 0>, 2> sides;
};

} // namespace

std::vector<std::optional<size_t>> pairKernels(llvm::ArrayRef<MeasuredKernel> measured,
                                               llvm::ArrayRef<EstimatedKernel> estimated) {
  Pairing pairing(measured, estimated);
  for (size_t key = 0; key < std::tuple_size_v<Keys>; ++key)
    pairing.pairBy(key);
  return std::move(pairing.partners);
}

} // namespace cuspill
