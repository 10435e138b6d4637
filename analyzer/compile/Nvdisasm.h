// Runs NVIDIA's disassembler on a cubin.
#pragma once

#include "project/Job.h"

namespace cuspill {

/// The listing of the functions with those symbol indices, with the live range of each register.
/// It tries each of the programs in turn, since an older one may not know the GPU.
Expected<std::string> runNvdisasm(const Strings &programs, const Job &job, StringRef cubin,
                                  llvm::ArrayRef<unsigned> functions);

} // namespace cuspill
