// A Job is the unit of work: one compile command, for one target, with one toolchain.
#pragma once

#include "model/Measurement.h"
#include "project/Toolchain.h"
#include "support/Files.h"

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
  /// A program and its arguments to put in front of the compiler, such as ccache.
  Strings compilerWrapper;

  Stage stage() const {
    if (command.options.debug)
      return Stage::Debug;
    if (command.options.lto)
      return Stage::BeforeLto;
    return command.options.relocatable ? Stage::BeforeLink : Stage::Final;
  }
};

/// "src/scan.cu for sm_90", for the log.
inline std::string describe(const Job &job) {
  return formatted("{0} for {1}", relativeTo(job.command.file, job.paths.root), job.target.label());
}

} // namespace cuspill
