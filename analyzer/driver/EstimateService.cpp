#include "driver/EstimateWorker.h"

#include "support/Archive.h"

#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/thread.h>

namespace cuspill {
namespace {

Error answer(const std::string &requestFile) {
  auto bytes = readBytes(requestFile);
  if (!bytes)
    return bytes.takeError();
  const auto request = unpack<EstimateRequest>(*bytes);
  if (!request)
    return failure("cannot read the request; was cuspill replaced during the run?");
  auto result = estimate(*request);
  if (!result)
    return result.takeError();
  llvm::outs() << pack(std::move(*result));
  return Error::success();
}

} // namespace

int serveEstimate(const std::string &requestFile) {
  constexpr unsigned stackBytes = 256 << 20; // Clang recurses with the templates that it expands
  llvm::sys::Process::PreventCoreFiles();
  int status = 0;
  llvm::thread(std::optional(stackBytes), [&] {
    if (Error error = answer(requestFile)) {
      llvm::errs() << llvm::toString(std::move(error)) << "\n";
      status = 1;
    }
  }).join();
  return status;
}

} // namespace cuspill
