// Assembles PTX that comes from a file or a fatbin, and not from a compile of ours. Start at
// assembleLoosePtx().
#pragma once

#include "model/DeviceCode.h"
#include "support/Cache.h"

#include <chrono>

namespace cuspill {

/// The ptxas beside the nvcc, which may also be given as its toolkit's folder. With no nvcc, it is
/// the one beside the default nvcc, or else the one on PATH.
Expected<std::string> findPtxas(const std::string &nvcc);

/// The architecture of the PTX's .target.
Expected<Arch> archOfPtx(StringRef ptx);

struct LooseAssembly {
  std::string ptxas;
  Arch gpu;
  /// From -maxrregcount, or zero.
  unsigned maxRegisters = 0;
  bool relocatable = false;
  std::chrono::seconds timeLimit{};

  /// Takes those two from the options that a fatbin stores. No other word of them reaches ptxas.
  void takeOptions(StringRef stored);
};

/// The result has the PTX, the log, the cubin and the stage.
Expected<DeviceCode> assembleLoosePtx(StringRef ptx, const LooseAssembly &assembly,
                                      const Cache &cache);

} // namespace cuspill
