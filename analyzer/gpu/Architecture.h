// The table of hardware limits for each GPU architecture. Start at findArchitecture().
#pragma once

#include "model/Target.h"

namespace cuspill {

// The same on every architecture.
constexpr unsigned warpSize = 32;
constexpr unsigned maxBlockThreads = 1024;
constexpr unsigned maxThreadRegisters = 255;
constexpr unsigned registersPerSm = 65536;
/// The largest stack frame with which a kernel can start.
constexpr unsigned maxStackBytes = 512 * 1024;
/// The threads that change their registers together with setmaxnreg.
constexpr unsigned warpgroupSize = 128;
/// A thread's registers are allocated in steps of this many.
constexpr unsigned registerStep = 8;

struct Architecture {
  unsigned number;
  unsigned threadsPerSm;
  unsigned blocksPerSm;
  unsigned sharedKiBPerSm;
  /// With the opt-in to more than 48 KiB.
  unsigned sharedKiBPerBlock;
  unsigned registersPerBlock;
  /// Each sub-partition holds an equal part of the register file, and whole warps.
  unsigned subPartitions;
  /// Zero where barriers never limit the blocks.
  unsigned barriersPerSm;

  /// Shared memory that the driver keeps in every block.
  unsigned reservedSharedBytes() const { return number >= 80 ? 1024 : 0; }
  unsigned sharedStepBytes() const { return number >= 80 ? 128 : 256; }
  bool hasUniformRegisters() const { return number >= 75; }
};

/// The architectures of CUDA 12.0 to 13.2, in ascending order.
llvm::ArrayRef<Architecture> architectures();

/// Null for an architecture that is not in the table.
const Architecture *findArchitecture(Arch arch);

/// Whether its occupancy can be computed.
inline bool hasKnownLimits(Arch arch) { return findArchitecture(arch) != nullptr; }

/// The architecture's row. One that is newer than the table gets the register file that all have,
/// and otherwise limits that refuse nothing. Those must not be shown: see hasKnownLimits().
const Architecture &architectureOf(Arch arch);

} // namespace cuspill
