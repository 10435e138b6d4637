#include "project/FindNvdisasm.h"

#include "support/Files.h"
#include "support/Log.h"
#include "support/PipPackages.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <cstdlib>
#include <set>

namespace cuspill {
namespace {

StringRef majorOf(const Toolchain &toolchain) {
  return StringRef(toolchain.version).split('.').first;
}

Strings candidatesFor(const Toolchain &toolchain, const Installation &installation) {
  if (const char *chosen = std::getenv("CUSPILL_NVDISASM"); chosen != nullptr && *chosen != '\0')
    return {resolvePath(chosen)};
  Strings folders;
  if (!toolchain.ptxas.empty())
    folders = {parentOf(toolchain.ptxas), parentOf(toolchain.nvcc)};
  for (const StringRef folder : llvm::split(StringRef(std::getenv("PATH")), ':'))
    if (folder.starts_with(
            "/")) // A relative one could lead into a folder that is only being viewed.
      folders.push_back(folder.str());
  folders.push_back(parentOf(installation.executable));
  for (const std::string &folder : nvidiaPipFolders())
    folders.push_back(joinPath(folder, "bin"));
  for (const std::string &nvcc : installedNvccs())
    folders.push_back(parentOf(nvcc));
  Strings candidates;
  for (const std::string &folder : folders)
    llvm::append_values(candidates, joinPath(folder, "nvdisasm"),
                        joinPath(folder, "nvdisasm-" + majorOf(toolchain).str()));
  return candidates;
}

} // namespace

Strings findNvdisasm(const Toolchain &toolchain, const Installation &installation) {
  constexpr std::chrono::seconds timeLimit{30};
  std::set<std::string> seen;
  Strings found;
  for (const std::string &program : candidatesFor(toolchain, installation)) {
    if (!llvm::sys::fs::can_execute(program) || !seen.insert(resolvePath(program)).second)
      continue;
    const auto version =
        valueOrLog(runToSuccess({.arguments = {program, "--version"}, .timeLimit = timeLimit}),
                   "cannot ask " + program + " for its version");
    if (version && StringRef(version->out).contains(formatted("release {0}.", majorOf(toolchain))))
      found.push_back(program);
    else
      vlog("{0} cannot read the cubins of CUDA {1}", program, toolchain.version);
  }
  return found;
}

std::string howToGetNvdisasm(const Toolchain &toolchain) {
  return formatted("install it with 'conda install -c conda-forge cuda-nvdisasm={0}', or from "
                   "NVIDIA's cuda-nvdisasm package for pip or for your system",
                   majorOf(toolchain));
}

} // namespace cuspill
