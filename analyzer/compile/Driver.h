// Runs a job's compiler with the job's flags, and its ptxas with the options that the compiler
// would give it. Every file goes to one scratch folder.
#pragma once

#include "project/Job.h"

namespace cuspill {

class Driver {
public:
  Driver(const Job &job, const ScratchFolder &scratch) : job(job), scratch(scratch) {}

  /// Returns the preprocessed text that nvcc kept while it wrote the PTX, or else runs the
  /// preprocessor.
  Expected<std::string> preprocessed() const;
  /// Returns the compiler's warnings.
  Expected<std::string> writePtx() const;
  /// The steps of a compile to a cubin. The last is ptxas, with the options that the driver gives.
  Expected<std::vector<Strings>> steps() const;

  /// The job's own flags go between `first` and `last`. Those two select the phase and the targets.
  Expected<ProcessOutput> run(Strings first, const Strings &last, const Strings &wrapper) const;

  Error writeForPtxas(StringRef ptx) const;
  /// It assembles ptxFile() to cubinFile(), with the options of the step.
  Process ptxas(const Strings &step) const;

  std::string ptxFile() const { return scratch.file("device.ptx"); }
  std::string cubinFile() const { return scratch.file("device.cubin"); }
  bool isNvcc() const { return job.command.kind == Compiler::Nvcc; }

private:
  /// The same for the device side of the job's one target.
  Expected<ProcessOutput> runForTarget(Strings arguments, const Strings &wrapper = {}) const;

  const Job &job;
  const ScratchFolder &scratch;
};

/// The PTX without the lines that start with one of the directives.
std::string withoutDirectives(StringRef ptx, llvm::ArrayRef<StringRef> directives);

} // namespace cuspill
