// Scores estimates against ptxas's measurements, as tables and a plot. Start at scoreOf().
#pragma once

#include "bench/Samples.h"

namespace cuspill::bench {

/// A sample beside what was estimated for it.
struct Scored {
  Sample sample;
  Estimate estimate;
};

/// Shares from 0 to 1, each definition weighing one. A share of nothing is NaN.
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

/// Of the kernels that differ between successive projects, which are versions of one: the error of
/// the estimate that is anchored on the earlier measurement, and of two simpler guesses. Markdown.
std::string anchoringTable(llvm::ArrayRef<Sample> samples);

} // namespace cuspill::bench
