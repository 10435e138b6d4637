#pragma once

#include "engine/Analysis.h"
#include "project/SelectUnits.h"
#include "vcs/Revision.h"

namespace cuspill {

struct RevisionBaseline {
  Baseline baseline;
  /// Today's sources whose former selves did not compile, and so cannot be compared.
  std::set<std::string> incomparable;
};

/// Measures the revision's version of the units, and the sources that their kernels have come from,
/// with today's compile commands.
RevisionBaseline measureRevision(const Revision &revision, llvm::ArrayRef<Unit> units,
                                 llvm::ArrayRef<Kernel> kernels, const Inputs &inputs,
                                 const RunOptions &options, const Cache &cache, Project &project);

/// Gives each target that has got worse the edited lines that its kernel is made of.
void addChangedLines(const Revision &revision, std::vector<Kernel> &kernels, Project &project);

} // namespace cuspill
