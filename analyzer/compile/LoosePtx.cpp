#include "compile/LoosePtx.h"

#include "project/Toolchain.h"
#include "support/Archive.h"
#include "support/Files.h"
#include "support/Log.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>

namespace cuspill {

Expected<std::string> findPtxas(const std::string &nvcc) {
  const std::string chosen =
      nvcc.empty() ? valueOrLog(defaultNvcc(), "looking for ptxas alone").value_or("") : nvcc;
  if (!chosen.empty()) {
    const std::string folder =
        isFolder(chosen) ? joinPath(chosen, "bin") : parentOf(resolvePath(chosen));
    if (const std::string beside = resolvePath("ptxas", folder); exists(beside))
      return beside;
  }
  if (!nvcc.empty())
    return failure("there is no ptxas beside {0}", nvcc);
  if (auto onPath = llvm::sys::findProgramByName("ptxas"))
    return *onPath;
  return failure("PTX has figures only once it is assembled, and there is no ptxas; put a CUDA "
                 "toolkit on PATH, or name one with --nvcc");
}

Expected<Arch> archOfPtx(StringRef ptx) {
  for (StringRef line : llvm::split(ptx, '\n'))
    if (line = line.ltrim(); line.consume_front(".target"))
      return Arch::parse(
          line.ltrim().take_while([](char c) { return llvm::isAlnum(c) || c == '_'; }));
  return failure("its PTX is damaged or cut off: it has no .target");
}

void LooseAssembly::takeOptions(StringRef stored) {
  const Strings words = wordsOf(replaceAll(stored, "=", " "));
  for (const auto [at, word] : llvm::enumerate(words)) {
    const StringRef option = StringRef(word).ltrim('-');
    relocatable |= option == "compile-only" || option == "c";
    if (unsigned count = 0; option == "maxrregcount" && at + 1 < words.size() &&
                            llvm::to_integer(words[at + 1], count, 10))
      maxRegisters = count;
  }
}

Expected<DeviceCode> assembleLoosePtx(StringRef ptx, const LooseAssembly &assembly,
                                      const Cache &cache) {
  Strings arguments{assembly.ptxas, "-v", "-arch=" + assembly.gpu.name(),
                    "device.ptx",   "-o", "device.cubin"};
  if (assembly.maxRegisters != 0)
    arguments.push_back(formatted("-maxrregcount={0}", assembly.maxRegisters));
  if (assembly.relocatable)
    arguments.emplace_back("--compile-only");
  if (ptx.contains(".loc\t") || ptx.contains(".loc "))
    arguments.emplace_back("--generate-line-info");
  const std::string key =
      digest({"loose PTX", identityOf(assembly.ptxas), commandLineOf(arguments), ptx.str()});
  if (auto known = unpack<DeviceCode>(cache.get(key).value_or("")))
    return std::move(*known);

  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  if (Error error = writeAtomically(scratch->file("device.ptx"), ptx))
    return error;
  auto output = runToSuccess(
      {.arguments = arguments, .folder = scratch->path(), .timeLimit = assembly.timeLimit});
  auto cubin = output ? readBytes(scratch->file("device.cubin")) : output.takeError();
  if (!cubin)
    return failure("its PTX cannot be assembled for {0}: {1}", assembly.gpu.name(),
                   llvm::toString(cubin.takeError()));
  DeviceCode code{.stage = assembly.relocatable ? Stage::BeforeLink : Stage::Final,
                  .ptx = ptx.str(),
                  .log = output->err + output->out,
                  .cubin = std::move(*cubin)};
  cache.put(key, pack(code));
  return code;
}

} // namespace cuspill
