// Reads a baseline file or a JSON result back into kernels, for `cuspill diff`.
#pragma once

#include "model/Record.h"
#include "model/Results.h"

namespace cuspill {

struct StoredKernels {
  /// They have figures, bounds and launches, and no machine code, warnings or causes.
  std::vector<Kernel> kernels;
  /// For a baseline file, which also has those.
  std::optional<Baseline> records;
  /// The files that the run could not measure.
  std::set<std::string> failedSources;
};

/// The path is only for messages.
Expected<StoredKernels> parseStoredKernels(const std::string &text, const std::string &path);

} // namespace cuspill
