// Reads the messages in which ptxas or nvcc says that it serialised, ignored or dropped something.
#pragma once

#include "model/Measurement.h"

namespace cuspill {

struct CompilerMessage {
  CompilerWarning warning;
  /// The symbol of the function that ptxas names, if it names one.
  std::string function;
  /// The lines whose instantiations led to a warning of nvcc's, the innermost first.
  std::vector<Location> instantiatedAt;
};

/// The "Potential Performance Loss" lines of a ptxas log, each once.
std::vector<CompilerMessage> readPerformanceLosses(StringRef log);

/// nvcc's warnings that a __host__ __device__ function calls a host function, one for each line.
/// nvcc prints them whether or not a kernel reaches the call.
std::vector<CompilerMessage> readHostCalls(StringRef messages, const PathContext &paths);

} // namespace cuspill
