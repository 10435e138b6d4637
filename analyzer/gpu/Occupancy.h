// Computes occupancy, and whether a launch can start: occupancyOf() and obstacleTo().
#pragma once

#include "gpu/Architecture.h"
#include "model/Kernel.h"

namespace cuspill {

/// Zero blocks means that the launch cannot start. The kernel is taken to have opted in to as much
/// dynamic shared memory as a block can have.
Occupancy occupancyOf(const Architecture &arch, const ResourceUsage &figures,
                      const KernelLaunch &launch);

/// The most threads in a block that the registers allow.
unsigned largestBlock(const Architecture &arch, unsigned registers);

/// The most registers per thread with which that many blocks fit on an SM; zero if they never fit.
unsigned mostRegisters(const Architecture &arch, unsigned threads, unsigned blocks);

/// Why a launch cannot start.
enum class LaunchObstacle : uint8_t {
  None,
  /// No GPU has blocks that large.
  BlockSize,
  /// The block is larger than __launch_bounds__ allows.
  LaunchBounds,
  Registers,
  SharedMemory,
  /// The stack frame is larger than a thread's local memory.
  Stack,
};

/// The single test of whether a launch can start. It uses `figures` in place of the kernel's own
/// resource usage.
LaunchObstacle obstacleTo(const KernelLaunch &launch, const TargetFacts &facts,
                          const ResourceUsage &figures);
inline bool canStart(const KernelLaunch &launch, const TargetFacts &facts,
                     const ResourceUsage &figures) {
  return obstacleTo(launch, facts, figures) == LaunchObstacle::None;
}
/// The occupancy of a launch of this kernel: no blocks if it cannot start.
Occupancy occupancyOf(const TargetFacts &facts, const ResourceUsage &figures,
                      const KernelLaunch &launch);

/// The kernel's launches, or else one at its launch bound. Empty where no block size is known.
std::vector<KernelLaunch> knownLaunches(const Kernel &kernel, const TargetFacts &facts);

/// Whether the launch gives the kernel dynamic shared memory of a size that is not known.
bool sharedMemoryUnknown(const KernelLaunch &launch, const Measurement &measured);

/// The measured occupancy of the known launch that has the lowest.
std::optional<Occupancy> lowestOccupancy(const Kernel &kernel, const TargetFacts &facts);

/// The largest block that can start, by the measured registers and the launch bound.
unsigned largestBlock(const TargetFacts &facts, const ResourceUsage &figures);

} // namespace cuspill
