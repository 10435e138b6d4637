#pragma once

#include "model/Finding.h"
#include "model/Policy.h"

namespace cuspill {

constexpr const char *configFileName = ".cuspill.yaml";

/// One entry under `kernels:`.
struct KernelSettings {
  Strings patterns;
  std::vector<unsigned> blockSizes;
  Budget budget;
  std::optional<unsigned> spillTolerance;
  std::optional<unsigned> stackTolerance;
  std::optional<unsigned> occupancyTolerance;
};

/// A .cuspill.yaml; as constructed, the defaults.
struct Config {
  /// The folder that holds the file; its relative paths start here.
  std::string folder;
  /// Absolute, or empty.
  std::string build;
  std::string baseline;
  std::vector<Arch> architectures;
  std::map<std::string, Level> levels;
  Thresholds thresholds;
  Tolerances tolerances;
  Strings exclude;
  Strings flags;
  Strings removeFlags;
  std::vector<KernelSettings> kernels;

  /// Takes an absolute path.
  bool excludes(StringRef path) const;
  Policy policyFor(const KernelName &kernel) const;
  std::vector<unsigned> blockSizesFor(const KernelName &kernel) const;
};

Expected<Config> readConfig(const std::string &path, const Strings &checkNames);

} // namespace cuspill
