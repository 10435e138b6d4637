#include "compile/Nvdisasm.h"

#include "support/Log.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {

Expected<std::string> runNvdisasm(const Strings &programs, const Job &job, StringRef cubin,
                                  llvm::ArrayRef<unsigned> functions) {
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  const std::string file = scratch->file("device.cubin");
  if (Error error = writeAtomically(file, cubin))
    return error;
  const std::string indices =
      llvm::join(llvm::map_range(functions, [](unsigned at) { return std::to_string(at); }), ",");
  std::string complaint = "there is no nvdisasm";
  for (const std::string &program : programs) {
    auto output =
        runToSuccess({.arguments = {program, "-c", "-plr", "-lrm", "narrow", "-fun", indices, file},
                      .timeLimit = job.timeLimit});
    if (output)
      return std::move(output->out);
    complaint = replaceAll(llvm::toString(output.takeError()), scratch->path() + "/", "");
    vlog("{0} cannot read the code of {1}: {2}", program, describe(job), complaint);
  }
  return failure("{0}", complaint);
}

} // namespace cuspill
