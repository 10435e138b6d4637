#include "commands/Commands.h"

#include "worker/EstimateService.h"

namespace cuspill {

void serveIfWorker(llvm::ArrayRef<std::string> words) {
  if (words.size() == 1 && words.front() == workerCommand)
    serveEstimates();
}

} // namespace cuspill
