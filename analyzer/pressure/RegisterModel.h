#pragma once

#include "pressure/Features.h"

#include <array>

namespace cuspill {

/// A full decision tree. A node's children are at 2n + 1 and, above its threshold, at 2n + 2.
struct Tree {
  static constexpr unsigned depth = 4;
  static constexpr unsigned nodes = (1 << depth) - 1;
  static constexpr double unit = 1e-4;
  std::array<uint8_t, nodes> inputs{};
  std::array<unsigned, nodes> thresholds{};
  std::array<int, nodes + 1> leaves{};

  unsigned leafFor(llvm::ArrayRef<unsigned> values) const;
  bool operator==(const Tree &) const = default;
};

/// The sum of its trees' leaves.
double valueOf(llvm::ArrayRef<Tree> forest, llvm::ArrayRef<unsigned> inputs);

/// The fitted layer, which corrects what liveness says for what ptxas does.
struct Model {
  /// The logarithm of the registers that are taken over those that are expected.
  std::vector<Tree> use;
  /// The same for the ends of the range, over the estimate.
  std::vector<Tree> spread;
  /// The log-odds of a spill.
  std::vector<Tree> spill;

  bool operator==(const Model &) const = default;
};

/// From Coefficients.inc.
const Model &fittedModel();

/// From liveness alone.
unsigned expectedRegisters(const Features &features);

/// The features, and ratios of them in percent.
std::vector<unsigned> inputsOf(const Features &features);

/// The figures of an estimate: what ptxas is expected to make of those features.
Estimate predict(const Features &features, const Model &model = fittedModel());

/// A kernel's last measurement, and the features that it had then.
struct Anchor {
  std::vector<unsigned> features;
  unsigned registers = 0;
  bool spill = false;
};
inline auto fields(Anchor &v) { return std::tie(v.features, v.registers, v.spill); }

/// The measurement plus the estimated change since. If the cap has changed, the estimate as it is.
Estimate anchored(Estimate now, const Anchor &last);

} // namespace cuspill
