#pragma once

#include "measure/Toolchain.h"
#include "model/Location.h"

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
};

} // namespace cuspill
