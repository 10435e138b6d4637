// The samples on which the estimator is scored, their weights and their file format.
#pragma once

#include "model/Estimate.h"
#include "support/Error.h"

#include <map>

namespace cuspill::bench {

/// A kernel on one target: its estimate, and the measurement of nvcc's code.
struct Sample {
  std::string project;
  /// The same for all instantiations of a template.
  std::string definition;
  std::string instance;
  /// Assembled under a lower cap than its own, to provoke a spill.
  bool capped = false;
  unsigned registers = 0;
  unsigned spillBytes = 0;
  /// Variables that are in memory for both sides, for the estimate alone, and for ptxas alone.
  unsigned inMemory = 0;
  unsigned refuted = 0;
  unsigned missed = 0;
  unsigned arch = 0;
  /// Only its registers, its range, its spill and its method.
  Estimate estimate;
};

struct Samples {
  std::vector<Sample> all;
  /// By project: how many files the compiler accepts, and how many of those have an estimate.
  std::map<std::string, std::pair<unsigned, unsigned>> files;
};

/// The samples' weights. A definition's uncapped samples add up to one, and so do its capped ones.
std::vector<double> weightsOf(llvm::ArrayRef<Sample> samples);

/// The value below which that share of the weight lies. Takes pairs of a value and its weight.
double quantile(std::vector<std::pair<double, double>> weighted, double share);

/// Tab-separated, with a header.
std::string printSamples(const Samples &samples);
Error readSamples(const std::string &path, Samples &into);

} // namespace cuspill::bench
