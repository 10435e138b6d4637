// Scores estimates against ptxas's measurements, as tables and a plot. Start at scoreOf().
#pragma once

#include "bench/Samples.h"

namespace cuspill::bench {

/// Ratios from 0 to 1, in which each definition has equal weight. A ratio over no samples is NaN.
struct Score {
  size_t samples = 0;
  size_t kernels = 0;
  size_t definitions = 0;
  double medianError = 0;
  double tailError = 0;
  double inRange = 0;
  double medianWidth = 0;
  double memoryPrecision = 0;
  double memoryRecall = 0;
  double spillPrecision = 0;
  double spillRecall = 0;
  /// Estimated spills and variables in memory that ptxas does not have, for each kernel.
  double refuted = 0;
  /// The others have the model's figures.
  double assembled = 0;
};

Score scoreOf(llvm::ArrayRef<Sample> samples);

/// Markdown: the whole, then by project, architecture and size.
std::string scoreTable(const Samples &samples);

/// Estimates against measurements, as SVG.
std::string plotOf(llvm::ArrayRef<Sample> samples);

} // namespace cuspill::bench
