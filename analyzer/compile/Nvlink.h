// Runs the device linker on relocatable cubins, to get their resource usage after the link.
#pragma once

#include "project/Job.h"

namespace cuspill {

/// Links the cubins for the job's target with its toolkit, and returns the output of nvlink -v.
Expected<std::string> runNvlink(const Job &job, llvm::ArrayRef<StringRef> cubins);

} // namespace cuspill
