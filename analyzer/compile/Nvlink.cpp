#include "compile/Nvlink.h"

#include "support/Files.h"

namespace cuspill {

Expected<std::string> runNvlink(const Job &job, llvm::ArrayRef<StringRef> cubins) {
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  Process nvlink{.arguments = {job.toolchain.nvlink, "-v", "-arch=" + job.target.arch.name(), "-o",
                               scratch->file("linked.cubin")},
                 .environment = {{"TMPDIR", scratch->path()}},
                 .timeLimit = job.timeLimit};
  for (const auto [at, cubin] : llvm::enumerate(cubins)) {
    nvlink.arguments.push_back(scratch->file(formatted("{0}.cubin", at)));
    if (Error error = writeAtomically(nvlink.arguments.back(), cubin))
      return error;
  }
  for (const std::string &folder : job.toolchain.libraryFolders)
    if (const std::string library = joinPath(folder, "libcudadevrt.a"); exists(library))
      nvlink.arguments.push_back(library);
  auto output = runToSuccess(nvlink);
  if (!output)
    return failure("{0}",
                   replaceAll(llvm::toString(output.takeError()), scratch->path() + "/", ""));
  return output->err + output->out;
}

} // namespace cuspill
