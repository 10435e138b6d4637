#pragma once

#include "model/Location.h"
#include "project/Toolchain.h"

namespace cuspill {

/// One file on one target.
struct Job {
  CompileCommand command;
  Toolchain toolchain;
  Target target;
  /// The value of __CUDA_ARCH_LIST__ in a build for all of the file's targets, such as "800,900".
  std::string archList;
  PathContext paths;
  std::chrono::seconds timeLimit = defaultTimeLimit;
  /// Goes in front of the compiler.
  Strings launcher;
  /// The build's own compile may stand in for it, though that may have no line information.
  bool fromBuild = false;
};

} // namespace cuspill
