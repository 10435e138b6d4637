#include "project/Installation.h"

#include "support/Files.h"

namespace cuspill {

Installation Installation::ofExecutable(const std::string &executable) {
  return {executable, resolvePath("../share/cuspill/shims", parentOf(executable)),
          resolvePath("../share/cuspill/clang", parentOf(executable))};
}

} // namespace cuspill
