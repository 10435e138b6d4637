#pragma once

#include "model/Policy.h"
#include "model/Report.h"

#include <functional>
#include <set>

namespace cuspill {

struct CompareContext {
  std::string root;
  /// The sources that this run has measured in full.
  std::set<std::string> measuredSources;
  /// Whether the run was asked about a source, which may have been deleted since the baseline.
  std::function<bool(const std::string &source)> selects;
  std::function<Policy(const Kernel &)> policyFor;
  /// The baseline was measured for this very run, so it covers every target.
  bool coversAllTargets = false;
};

struct CompareResult {
  /// The worst first.
  std::vector<Change> changes;
  Strings notices;
  /// As in Shard.
  Strings movedHere;
};

/// Gives each measured target of the kernels its comparison.
CompareResult compare(const Baseline &baseline, std::vector<Kernel> &kernels,
                      const CompareContext &context);

void sortChanges(std::vector<Change> &changes);

/// Whether the baseline already has what a finding says of the kernel.
bool isKnown(const Finding &finding, const Kernel &kernel);

} // namespace cuspill
