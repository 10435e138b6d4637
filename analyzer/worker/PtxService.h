// Runs LLVM's back end in a process of its own, which an instruction that it cannot select would
// end. Start at requestPtx().
#pragma once

#include "pressure/EmitPtx.h"
#include "project/Installation.h"
#include "project/Job.h"

namespace cuspill {

/// The hidden sub-command of that process. It is not a public interface.
constexpr const char *ptxCommand = "internal-ptx";

/// PTX for those kernels of the optimised code. `isa` is as in PtxRequest.
Expected<EmittedPtx> requestPtx(const Job &job, const std::string &bitcode, const Strings &kernels,
                                unsigned isa, const Installation &installation);

/// Answers the packed PtxRequest in the file on standard output, and exits.
[[noreturn]] void servePtx(const std::string &requestFile);

} // namespace cuspill
