#include "commands/Commands.h"

#include "worker/EstimateService.h"
#include "worker/PtxService.h"

#include <cstdlib>

namespace cuspill {

void serveIfWorker(llvm::ArrayRef<std::string> words) {
  if (words.size() == 2 && words.front() == ptxCommand)
    servePtx(words.back());
  if (words.size() != 1 || words.front() != workerCommand)
    return;
  for (const char *variable : includePathVariables) // Each request names their folders itself.
    unsetenv(variable);
  serveEstimates();
}

} // namespace cuspill
