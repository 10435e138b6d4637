// Turns a kernel's features into the figures of its estimate: the registers that ptxas will use, a
// range for them, and whether it will spill. Boosted trees, fitted to ptxas's results, correct what
// liveness gives. Start at predict().
#pragma once

#include "pressure/Features.h"

#include <array>

namespace cuspill {

/// A complete decision tree. Node n leads to node 2n + 2 if its input is above its threshold, and
/// otherwise to node 2n + 1.
struct Tree {
  static constexpr unsigned depth = 4;
  static constexpr unsigned nodes = (1 << depth) - 1;
  /// The leaves are fixed-point numbers in this unit.
  static constexpr double unit = 1e-4;
  std::array<uint8_t, nodes> inputs{};
  std::array<unsigned, nodes> thresholds{};
  std::array<int, nodes + 1> leaves{};

  unsigned leafFor(llvm::ArrayRef<unsigned> values) const;
  bool operator==(const Tree &) const = default;
};

/// The sum of the leaves that the inputs select, one from each tree.
double valueOf(llvm::ArrayRef<Tree> forest, llvm::ArrayRef<unsigned> inputs);

/// The three fitted forests.
struct Model {
  /// Predicts log(registers that ptxas uses / expectedRegisters()).
  std::vector<Tree> use;
  /// Predicts the logarithm of the ratio between each end of the range and the estimate.
  std::vector<Tree> spread;
  /// Predicts the log-odds of a spill.
  std::vector<Tree> spill;

  bool operator==(const Model &) const = default;
};

/// The model in Coefficients.inc.
const Model &fittedModel();

/// The registers that ptxas would use, judged from liveness alone, with no fitted correction.
unsigned expectedRegisters(const Features &features);

/// The trees' inputs: the features, expectedRegisters(), and ratios of those in percent.
std::vector<unsigned> inputsOf(const Features &features);

/// An estimate with its figures set, and with no locations or causes.
Estimate predict(const Features &features, const Model &model = fittedModel());

/// A kernel's last measurement, and the features that it had then.
struct Anchor {
  std::vector<unsigned> features;
  unsigned registers = 0;
  bool spill = false;
};
inline auto fields(Anchor &v) { return std::tie(v.features, v.registers, v.spill); }

/// Rebases an estimate on the last measurement: the measured registers plus the estimated change
/// since then. If the register cap has changed, the estimate is returned as it is.
Estimate anchored(Estimate now, const Anchor &last);

/// The estimate of a kernel that uses setmaxnreg, given the peak pressure of one branch. ptxas
/// reports the registers of the launch for such a kernel, and spills what exceeds the budget.
Estimate underBudget(Estimate kernel, unsigned pressure, const RegisterBudget &budget);

} // namespace cuspill
