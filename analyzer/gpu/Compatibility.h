// Says which GPUs can run a build's machine code, and which can assemble its PTX.
#pragma once

#include "model/BinaryContents.h"

#include <set>

namespace cuspill {

bool canRun(Arch gpu, Arch machineCode);
bool canAssemble(Arch gpu, Arch ptx);

/// What one module of a binary is built for.
struct ModuleTargets {
  std::set<Arch> machineCode;
  std::set<Arch> ptx;

  bool operator==(const ModuleTargets &) const = default;
};

/// It judges the desktop and data-centre GPUs, and any other that a module has machine code for.
BinaryContents contentsOf(std::string file, llvm::ArrayRef<ModuleTargets> modules);

} // namespace cuspill
