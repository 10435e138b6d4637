// Whether a launch can start, and if not, why: obstacleTo().
#pragma once

#include "gpu/Architecture.h"
#include "model/Kernel.h"

namespace cuspill {

constexpr Extent maxBlockExtent{1024, 1024, 64};
constexpr Extent maxGridExtent{INT32_MAX, 65535, 65535};
/// The shared memory, static and dynamic, that a block can have with no opt-in.
constexpr unsigned defaultSharedBytes = 48 * 1024;
/// The blocks in a cluster without an opt-in, and with one.
constexpr unsigned portableClusterBlocks = 8;
constexpr unsigned maxClusterBlocks = 16;

enum class LaunchObstacle : uint8_t {
  None,
  /// The block is not the one that __block_size__ gives.
  RequiredBlock,
  /// No GPU has blocks that large.
  BlockSize,
  /// The block is larger than __launch_bounds__ allows.
  LaunchBounds,
  Registers,
  SharedMemory,
  /// The stack frame is larger than a thread's local memory.
  Stack,
  /// One dimension is zero or above its limit.
  BlockExtent,
  GridExtent,
  /// The cluster is not the one that the kernel's attributes ask for.
  RequiredCluster,
  /// It has no blocks, or more than any GPU or the launch bounds allow.
  ClusterSize,
  /// The grid is no whole number of clusters.
  ClusterGrid,
  /// A cooperative grid has more blocks than the GPU holds at once.
  Residency,
  /// These two need a call of cudaFuncSetAttribute, which the file does not make.
  SharedOptIn,
  ClusterOptIn,
};

/// The single test of whether a launch can start. It uses `figures` in place of the kernel's own
/// resource usage. What is not known about the launch is taken to fit.
LaunchObstacle obstacleTo(const KernelLaunch &launch, const TargetFacts &facts,
                          const ResourceUsage &figures);

/// Whether one block fits on an SM.
bool blockFits(const KernelLaunch &launch, const TargetFacts &facts, const ResourceUsage &figures);

/// Whether nothing that a change to the kernel could remove stops the launch.
bool resourcesAllow(const KernelLaunch &launch, const TargetFacts &facts,
                    const ResourceUsage &figures);

/// Whether the host code tests the GPU or the kernel, and so may never meet the obstacle.
bool isAvoided(LaunchObstacle obstacle, const KernelLaunch &launch, const Target &target);

/// Whether the obstacle comes with only some of the values that a size takes at run time.
bool dependsOnValues(LaunchObstacle obstacle, const KernelLaunch &launch);

/// The launch's own cluster, or else the kernel's. It is unknown if neither has one.
Extent clusterOf(const KernelLaunch &launch);

/// The most dynamic shared memory that the kernel's opt-ins allow. An opt-in to more than the
/// target has is refused, and so does not count.
std::optional<unsigned> grantedSharedBytes(const OptIns &optIns, const Architecture &arch,
                                           const ResourceUsage &figures);

/// The most SMs that a GPU of the architecture's generation has.
unsigned mostSms(Arch arch);

} // namespace cuspill
