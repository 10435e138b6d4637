// Parses the resource usage that `ptxas -v` and `nvlink -v` print. Start at readPtxasLog().
#pragma once

#include "model/Measurement.h"
#include "support/Error.h"

namespace cuspill {

/// A "Function properties" block.
struct FunctionProperties {
  std::string symbol;
  unsigned stackBytes = 0;
  int spillStoreBytes = 0;
  int spillLoadBytes = 0;
};

struct LoggedKernel {
  std::string symbol;
  /// Its spills are the kernel's own, without the callees'.
  ResourceUsage figures;
  bool minBlocksIgnored = false;
  /// The functions printed after the kernel. In a whole-program compile they are its callees,
  /// compiled for this kernel.
  std::vector<FunctionProperties> followers;
};

struct PtxasLog {
  std::vector<LoggedKernel> kernels;
  /// Every function that is not a kernel.
  std::vector<FunctionProperties> functions;
};

/// Reads ptxas -v. A kernel whose figures are missing or not understood is an error.
Expected<PtxasLog> readPtxasLog(StringRef text);

/// Reads nvlink -v: registers, stack, shared memory and barriers by symbol.
Expected<std::map<std::string, ResourceUsage>> readNvlinkLog(StringRef text);

} // namespace cuspill
