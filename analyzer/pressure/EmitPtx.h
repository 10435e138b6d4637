// Turns the IR on which the kernels were estimated into PTX, for ptxas to assemble. Start at
// emitPtx().
#pragma once

#include "model/Target.h"
#include "pressure/MathMode.h"

namespace cuspill {

struct PtxRequest {
  /// An optimised module, as bitcode.
  std::string code;
  /// The symbols of those of its kernels that the PTX should have.
  Strings kernels;
  std::string libdevice;
  MathMode math;
  /// The virtual architecture.
  Arch arch;
  /// The newest PTX ISA that the toolkit reads, such as 87 for 8.7.
  unsigned isa = 0;
};
inline auto fields(PtxRequest &v) {
  return std::tie(v.code, v.kernels, v.libdevice, v.math, v.arch, v.isa);
}

struct EmittedPtx {
  /// Empty if no kernel is left.
  std::string ptx;
  /// The kernels that were left out, because they reach a function that has no definition.
  struct Incomplete {
    std::string kernel;
    std::string missing;
  };
  std::vector<Incomplete> incomplete;
};
inline auto fields(EmittedPtx::Incomplete &v) { return std::tie(v.kernel, v.missing); }
inline auto fields(EmittedPtx &v) { return std::tie(v.ptx, v.incomplete); }

/// LLVM ends the process if it cannot select an instruction, so this runs in a process of its own.
Expected<EmittedPtx> emitPtx(const PtxRequest &request);

} // namespace cuspill
