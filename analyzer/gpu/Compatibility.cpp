#include "gpu/Compatibility.h"

#include "gpu/Architecture.h"

namespace cuspill {
namespace {

/// Machine code is not compatible between these and the other GPUs of their major version.
bool isEmbedded(unsigned number) {
  return llvm::is_contained({53U, 62U, 72U, 87U, 88U, 101U, 110U}, number);
}

} // namespace

bool canRun(Arch gpu, Arch machineCode) {
  return gpu.number == machineCode.number ||
         (machineCode.suffix != 'a' && gpu.number > machineCode.number &&
          gpu.number / 10 == machineCode.number / 10 && !isEmbedded(gpu.number) &&
          !isEmbedded(machineCode.number));
}

bool canAssemble(Arch gpu, Arch ptx) {
  return ptx.suffix == 0 ? gpu.number >= ptx.number : canRun(gpu, ptx);
}

BinaryContents contentsOf(std::string file, llvm::ArrayRef<ModuleTargets> modules) {
  ModuleTargets all;
  for (const ModuleTargets &module : modules) {
    all.machineCode.insert(module.machineCode.begin(), module.machineCode.end());
    all.ptx.insert(module.ptx.begin(), module.ptx.end());
  }
  std::set<Arch> gpus;
  for (const Architecture &row : architectures())
    if (!isEmbedded(row.number))
      gpus.insert({row.number});
  for (const Arch &arch : all.machineCode)
    gpus.insert({arch.number});
  BinaryContents contents{std::move(file),
                          {all.machineCode.begin(), all.machineCode.end()},
                          {all.ptx.begin(), all.ptx.end()}};
  for (const Arch &gpu : gpus) {
    const auto runs = [&](const ModuleTargets &module) {
      return llvm::any_of(module.machineCode, std::bind_front(canRun, gpu));
    };
    const auto loads = [&](const ModuleTargets &module) {
      return runs(module) || llvm::any_of(module.ptx, std::bind_front(canAssemble, gpu));
    };
    if (!loads(all)) {
      contents.unsupported.push_back(gpu);
      continue;
    }
    (runs(all) ? contents.native : contents.onlyJit).push_back(gpu);
    if (!llvm::all_of(modules, loads))
      contents.partial.push_back(gpu);
  }
  return contents;
}

} // namespace cuspill
