#include "bench/Fit.h"

#include <llvm/Support/xxhash.h>

#include <cmath>
#include <numeric>
#include <random>

namespace cuspill::bench {
namespace {

using Forest = std::vector<Tree>;

struct Row {
  std::vector<unsigned> inputs;
  double target = 0;
  double weight = 0;
};

/// The first and second derivatives of a loss function at a prediction.
using Loss = std::pair<double, double> (*)(double predicted, double target);

/// A smooth approximation of the absolute error, so that an outlier has little influence.
std::pair<double, double> robustLoss(double predicted, double target) {
  constexpr double noise = 0.05;
  const double curvature = 1 / std::hypot(1, (target - predicted) / noise);
  return {(target - predicted) * curvature, curvature};
}

std::pair<double, double> squaredLoss(double predicted, double target) {
  return {target - predicted, 1};
}

std::pair<double, double> logisticLoss(double predicted, double target) {
  const double chance = 1 / (1 + std::exp(-predicted));
  return {target - chance, chance * (1 - chance)};
}

class Booster {
public:
  Booster(llvm::ArrayRef<Row> rows, Loss loss)
      : rows(rows), loss(loss), predicted(rows.size()), slopes(rows.size()) {
    constexpr size_t mostCuts = 48;
    for (size_t input = 0; input < rows.front().inputs.size(); ++input) {
      std::vector<unsigned> values;
      for (const Row &row : rows)
        values.push_back(row.inputs[input]);
      llvm::sort(values);
      Column &column = columns.emplace_back();
      for (size_t cut = 0; cut < mostCuts; ++cut)
        column.cuts.push_back(values[cut * values.size() / mostCuts]);
      column.cuts.erase(llvm::unique(column.cuts), column.cuts.end());
      for (const Row &row : rows)
        column.bins.push_back(llvm::lower_bound(column.cuts, row.inputs[input]) -
                              column.cuts.begin());
    }
  }

  Forest grow(unsigned trees, double rate) {
    Forest forest(trees);
    std::vector<unsigned> all(rows.size());
    std::iota(all.begin(), all.end(), 0);
    for (Tree &tree : forest) {
      for (const auto [row, value, slope] : llvm::zip(rows, predicted, slopes)) {
        const auto [first, second] = loss(value, row.target);
        slope = {row.weight * first, row.weight * second};
      }
      split(tree, 0, all, rate);
    }
    return forest;
  }

private:
  struct Column {
    std::vector<unsigned> cuts;
    std::vector<uint8_t> bins;
  };
  struct Sum {
    /// Regularisation: shrinks a leaf with few samples towards zero.
    static constexpr double prior = 3;
    double slope = 0;
    double curvature = 0;

    Sum operator+(const Sum &other) const {
      return {slope + other.slope, curvature + other.curvature};
    }
    Sum operator-(const Sum &other) const {
      return {slope - other.slope, curvature - other.curvature};
    }
    double step() const { return slope / (curvature + prior); }
    double gain() const { return slope * step(); }
  };

  void split(Tree &tree, unsigned node, const std::vector<unsigned> &members, double rate) {
    Sum total;
    for (const unsigned row : members)
      total = total + slopes[row];
    if (node >= Tree::nodes) {
      const int leaf = tree.leaves[node - Tree::nodes] =
          static_cast<int>(std::lround(rate * total.step() / Tree::unit));
      for (const unsigned row : members)
        predicted[row] += leaf * Tree::unit;
      return;
    }
    double best = -1;
    for (const auto [input, column] : llvm::enumerate(columns)) {
      if (random() % 2 == 0) // or a few inputs would decide every tree
        continue;
      std::vector<Sum> bins(column.cuts.size() + 1);
      for (const unsigned row : members)
        bins[column.bins[row]] = bins[column.bins[row]] + slopes[row];
      Sum below;
      for (const auto [cut, bin] : llvm::zip(column.cuts, bins))
        if (below = below + bin; below.gain() + (total - below).gain() > best) {
          best = below.gain() + (total - below).gain();
          tree.inputs[node] = input;
          tree.thresholds[node] = cut;
        }
    }
    std::array<std::vector<unsigned>, 2> sides;
    for (const unsigned row : members)
      sides[rows[row].inputs[tree.inputs[node]] > tree.thresholds[node] ? 1 : 0].push_back(row);
    split(tree, 2 * node + 1, sides[0], rate);
    split(tree, 2 * node + 2, sides[1], rate);
  }

  llvm::ArrayRef<Row> rows;
  Loss loss;
  std::vector<Column> columns;
  std::vector<double> predicted;
  std::vector<Sum> slopes;
  std::mt19937 random{1}; // NOLINT(bugprone-random-generator-seed): a fit is to be repeatable
};

Forest fitUse(llvm::ArrayRef<Row> rows) { return Booster(rows, robustLoss).grow(240, 0.08); }

/// Fits the size of the estimate's error, using cross-validation to get errors on unseen kernels.
Forest fitSpread(llvm::ArrayRef<Sample> samples, const std::vector<Row> &use) {
  constexpr unsigned parts = 4;
  constexpr double coverage = 0.895;
  const auto partOf = [&](size_t at) {
    return llvm::xxh3_64bits(StringRef(samples[at].definition).split('/').first) % parts;
  };
  std::vector<Row> errors;
  for (unsigned part = 0; part < parts; ++part) {
    std::vector<Row> others = use;
    for (auto [at, row] : llvm::enumerate(others))
      row.weight = partOf(at) == part ? 0 : row.weight;
    const Forest forest = fitUse(others);
    for (const auto [at, row] : llvm::enumerate(use))
      if (partOf(at) == part && !samples[at].capped)
        errors.push_back(
            {row.inputs, std::abs(row.target - valueOf(forest, row.inputs)), row.weight});
  }
  Forest forest = Booster(errors, squaredLoss).grow(24, 0.15);
  std::vector<std::pair<double, double>> ratios;
  for (const Row &row : errors)
    ratios.emplace_back(row.target / std::max(valueOf(forest, row.inputs), Tree::unit), row.weight);
  const double factor = quantile(ratios, coverage);
  for (Tree &tree : forest)
    for (int &leaf : tree.leaves)
      leaf = static_cast<int>(std::lround(leaf * factor));
  return forest;
}

} // namespace

Model fit(llvm::ArrayRef<Sample> samples) {
  std::vector<Row> use;
  std::vector<Row> spill;
  for (const auto [sample, weight] : llvm::zip(samples, weightsOf(samples))) {
    // Large kernels are rare but matter most, so they get twice the weight.
    const double size = sample.registers >= 64 ? 2 : 1;
    use.push_back(
        {inputsOf(sample.features),
         std::log(static_cast<double>(sample.registers) / expectedRegisters(sample.features)),
         weight * (sample.capped ? 0.25 : size)});
    spill.push_back({use.back().inputs, sample.spillBytes > 0 ? 1.0 : 0.0, weight});
  }
  return {fitUse(use), fitSpread(samples, use), Booster(spill, logisticLoss).grow(60, 0.15)};
}

std::string printModel(const Model &model) {
  std::string text =
      "// Written by 'cuspill-bench accuracy --fit'; docs/accuracy.md has the command.\n";
  for (const auto &[name, forest] :
       {std::pair("use", &model.use), {"spread", &model.spread}, {"spill", &model.spill}}) {
    text += formatted("static constexpr Tree {0}[] = {{\n", name);
    for (const Tree &tree : *forest)
      text +=
          formatted("{{{{{0:$[,]}},{{{1:$[,]}},{{{2:$[,]}}},\n", llvm::iterator_range(tree.inputs),
                    llvm::iterator_range(tree.thresholds), llvm::iterator_range(tree.leaves));
    text += "};\n";
  }
  return text;
}

} // namespace cuspill::bench
