// The settings of a .cuspill.yaml, and how they apply to a file or a kernel.
#pragma once

#include "model/Finding.h"
#include "model/Policy.h"

#include <memory>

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

/// The contents of a .cuspill.yaml. A default-constructed Config has the default settings.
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
  Policy policyFor(const Kernel &kernel) const;
  std::vector<unsigned> blockSizesFor(const Kernel &kernel) const;
};

/// The configuration of each source of a run.
class Configs {
public:
  void set(const std::string &source, std::shared_ptr<const Config> config) {
    bySource[source] = std::move(config);
  }
  /// The defaults if none was set.
  const Config &of(const std::string &source) const;
  Policy policyFor(const Kernel &kernel) const { return of(kernel.id.source).policyFor(kernel); }

private:
  std::map<std::string, std::shared_ptr<const Config>> bySource;
};

} // namespace cuspill
