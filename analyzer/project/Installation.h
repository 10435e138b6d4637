// Locates cuspill's executable, its shim headers and Clang's resource folder.
#pragma once

#include <string>

namespace cuspill {

/// Where cuspill's own parts are.
struct Installation {
  /// Also serves as the estimate's worker process.
  std::string executable;
  std::string shims;
  std::string clangResources;

  static Installation ofExecutable(const std::string &executable);
};

} // namespace cuspill
