// Scores estimates against ptxas's measurements, as tables and a plot. Start at scoreOf().
#pragma once

#include "bench/Samples.h"

namespace cuspill::bench {

/// A sample beside what was estimated for it.
struct Scored {
  Sample sample;
  Estimate estimate;
};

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
};

Score scoreOf(llvm::ArrayRef<Scored> scored);

/// Markdown: the whole, then by project, architecture and size.
std::string scoreTable(llvm::ArrayRef<Scored> scored, const Samples &samples);

/// Estimates against measurements, as SVG.
std::string plotOf(llvm::ArrayRef<Scored> scored);

/// A Markdown table that treats successive projects as versions of one. For the kernels that
/// differ, it compares the error of the estimate anchored on the earlier measurement with that of
/// two simpler predictions.
std::string anchoringTable(llvm::ArrayRef<Sample> samples);

} // namespace cuspill::bench
