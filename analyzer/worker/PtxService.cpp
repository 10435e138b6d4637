#include "worker/PtxService.h"

#include "frontend/NvccCompat.h"
#include "support/Archive.h"
#include "worker/ClangArguments.h"

#include <llvm/Support/Process.h>
#include <llvm/Support/thread.h>

#include <unistd.h>

namespace cuspill {
namespace {

Error answer(const std::string &requestFile) {
  auto bytes = readBytes(requestFile);
  if (!bytes)
    return bytes.takeError();
  const auto request = unpack<PtxRequest>(*bytes);
  if (!request)
    return failure("cannot read the request; was cuspill replaced during the run?");
  auto emitted = emitPtx(*request);
  if (!emitted)
    return emitted.takeError();
  emitted->ptx = restoreRegisterNames(std::move(emitted->ptx));
  llvm::outs() << pack(std::move(*emitted));
  llvm::outs().flush();
  return Error::success();
}

} // namespace

Expected<EmittedPtx> requestPtx(const Job &job, const std::string &bitcode, const Strings &kernels,
                                unsigned isa, const Installation &installation) {
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  const std::string file = scratch->file("request");
  if (Error error = writeAtomically(
          file, pack(PtxRequest{bitcode, kernels, job.toolchain.libdevice,
                                estimateRequestFor(job, installation).math, job.target.ptx, isa})))
    return error;
  auto output = runToSuccess(
      {.arguments = {installation.executable, ptxCommand, file}, .timeLimit = job.timeLimit});
  if (!output)
    return output.takeError();
  auto emitted = unpack<EmittedPtx>(output->out);
  if (!emitted)
    return failure("LLVM's back end gave no PTX");
  return std::move(*emitted);
}

void servePtx(const std::string &requestFile) {
  // Instruction selection recurses as deep as a block is long.
  constexpr unsigned stackBytes = 256 << 20;
  llvm::sys::Process::PreventCoreFiles();
  llvm::thread(std::optional(stackBytes), [&] {
    llvm::ExitOnError("error: ")(answer(requestFile));
  }).join();
  _exit(0);
}

} // namespace cuspill
