#include "commands/Request.h"

#include "checks/Rules.h"

namespace cuspill {

Settings defaultSettings(const std::string &executable) {
  return {.installation = Installation::ofExecutable(executable),
          .cacheFolder = Cache::defaultFolder(),
          .checkNames = ruleNames()};
}

} // namespace cuspill
