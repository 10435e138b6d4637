#include "commands/Commands.h"

#include "compile/BuildInterceptor.h"

namespace cuspill {

int runLaunch(const Context &context, const Strings &command) {
  auto status = launchCompile(command, context.settings.cacheFolder);
  return status ? *status : complain(status.takeError());
}

} // namespace cuspill
