// Measures one kernel at any commit, following it through renames and moves, for `cuspill bisect`.
#pragma once

#include "engine/Depth.h"
#include "engine/Plan.h"
#include "model/Bisection.h"

namespace cuspill {

/// The kernels of the plan's sources at one commit.
struct CommitKernels {
  std::vector<Kernel> kernels;
  /// Which source could not be measured, and why. Empty if all could.
  std::string failure;
  /// The paths on which the compiles depend, relative to the root, whether or not they exist.
  std::set<std::string> dependencies;
};

enum class Sought : uint8_t {
  /// The plan's sources, under their names at that commit.
  Selected,
  /// Also the sources that have since lost a kernel or been deleted.
  AlsoElsewhere,
};

Expected<CommitKernels> measureCommit(const Context &context, const Plan &plan, const Depth &depth,
                                      const std::string &commit, Sought sought);

/// A kernel on one target.
struct KernelOnTarget {
  Kernel kernel;
  Target target;

  Change::Side side() const;
  /// Higher is worse. Absent for the occupancy of a kernel with no known block size.
  std::optional<int> badness(Figure figure) const;
};

/// The kernel among `others` that the gate would compare it with. `own` are the kernels of its
/// commit.
std::optional<KernelOnTarget> counterpartOf(const KernelOnTarget &subject,
                                            llvm::ArrayRef<Kernel> own,
                                            llvm::ArrayRef<Kernel> others);

} // namespace cuspill
