// Runs the device linker on relocatable cubins, for the figures that only it knows.
#pragma once

#include "project/Job.h"

namespace cuspill {

/// Links the cubins for the job's target with its toolkit, and returns the output of nvlink -v.
Expected<std::string> runNvlink(const Job &job, llvm::ArrayRef<StringRef> cubins);

} // namespace cuspill
