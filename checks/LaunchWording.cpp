#include "checks/LaunchWording.h"

#include "gpu/Occupancy.h"

namespace cuspill {
namespace {

using Obstacle = LaunchObstacle;

std::string spelt(const Extent &extent) {
  return formatted("({0}, {1}, {2})", extent.x, extent.y, extent.z);
}

std::string describeExtent(StringRef name, const Extent &extent, const Extent &limit) {
  for (const auto [axis, size, most] : llvm::zip(StringRef("xyz"), extent.sizes(), limit.sizes())) {
    if (size == 0)
      return formatted("{0}.{1} is 0", name, axis);
    if (size > most)
      return formatted("{0}.{1} is {2}, and can be at most {3}", name, axis, size, most);
  }
  return "";
}

std::string describeClusterSize(const KernelLaunch &launch) {
  const uint64_t blocks = clusterOf(launch).volume();
  if (blocks == 0)
    return formatted("its cluster of {0} has no blocks", spelt(clusterOf(launch)));
  return blocks > maxClusterBlocks
             ? formatted("its cluster has {0} blocks, and can have at most {1}", blocks,
                         maxClusterBlocks)
             : formatted("its cluster has {0} blocks, and __launch_bounds__ allows at most {1}",
                         blocks, launch.demands.maxClusterBlocks);
}

std::string describeResidency(const KernelLaunch &launch, const TargetFacts &facts,
                              const ResourceUsage &usage) {
  const Architecture &arch = architectureOf(facts.target.arch);
  const unsigned held = occupancyOf(arch, usage, launch).blocks;
  std::string room = formatted("an SM holds {0}", held);
  if (occupancyOf(arch, {.registers = usage.registers}, {.threads = launch.threads}).blocks > held)
    room = occupancyOf(arch, {.registers = usage.registers, .barriers = usage.barriers},
                       {.threads = launch.threads})
                       .blocks > held
               ? formatted("with {0} bytes of shared memory {1}",
                           usage.sharedBytes + launch.dynamicSharedBytes, room)
               : formatted("with {0} {1}", counted(usage.barriers, "barrier"), room);
  else if (occupancyOf(arch, {}, {.threads = launch.threads}).blocks > held)
    room = formatted("with {0} registers per thread {1}", usage.registers, room);
  if (!launch.grid.known())
    return formatted("the cooperative grid has {0} for each SM, and {1}",
                     counted(launch.gridPerSm, "block"), room);
  return formatted("the cooperative grid has {0} blocks, and {1}, so a GPU with {2} SMs holds {3}",
                   launch.grid.volume(), room, mostSms(facts.target.arch),
                   held * mostSms(facts.target.arch));
}

std::string describeSharedOptIn(const KernelLaunch &launch, const Architecture &arch,
                                const ResourceUsage &usage) {
  const std::string need =
      formatted("it needs {0} bytes of dynamic shared memory", launch.dynamicSharedBytes);
  if (const auto granted = grantedSharedBytes(launch.optIns, arch, usage))
    return formatted("{0}, and has opted in to only {1}", need, *granted);
  if (!launch.optIns.sharedBytes.empty())
    return formatted("{0}, and its opt-in to {1} is refused, since it can have at most {2}", need,
                     launch.optIns.sharedBytes.front(),
                     arch.sharedKiBPerBlock * 1024 - usage.sharedBytes);
  return formatted("{0}{1}, and a block has at most {2} (48 KiB) with no opt-in", need,
                   usage.sharedBytes == 0 ? "" : formatted(" and {0} of static", usage.sharedBytes),
                   defaultSharedBytes);
}

} // namespace

std::string describeObstacle(LaunchObstacle obstacle, const KernelLaunch &launch,
                             const TargetFacts &facts, const ResourceUsage &usage) {
  const Architecture &arch = architectureOf(facts.target.arch);
  switch (obstacle) {
  case Obstacle::RequiredBlock:
    return formatted("its block is {0}, and __block_size__ requires {1}", spelt(launch.block),
                     spelt(launch.demands.block));
  case Obstacle::BlockSize:
    return formatted("a block has at most {0} threads", maxBlockThreads);
  case Obstacle::LaunchBounds:
    return formatted("{0} allows at most {1} threads", facts.bounds.spelling(),
                     facts.bounds.maxThreads);
  case Obstacle::Registers:
    return formatted("with {0} registers per thread a block has at most {1} threads",
                     usage.registers, largestBlock(arch, usage.registers));
  case Obstacle::SharedMemory:
    return formatted("it needs {0} bytes of shared memory, and a block has at most {1}",
                     uint64_t{usage.sharedBytes} + launch.dynamicSharedBytes,
                     arch.sharedKiBPerBlock * 1024);
  case Obstacle::Stack:
    return formatted("its stack frame has {0} bytes, and a thread can have at most {1} (512 KiB)",
                     usage.stackBytes, maxStackBytes);
  case Obstacle::BlockExtent:
    return describeExtent("blockDim", launch.block, maxBlockExtent);
  case Obstacle::GridExtent:
    return describeExtent("gridDim", launch.grid, maxGridExtent);
  case Obstacle::RequiredCluster:
    return launch.demands.cluster.known()
               ? formatted("its cluster is {0}, and the kernel requires {1}", spelt(launch.cluster),
                           spelt(launch.demands.cluster))
               : "__cluster_dims__() requires the launch to give a cluster size";
  case Obstacle::ClusterSize:
    return describeClusterSize(launch);
  case Obstacle::ClusterGrid:
    return formatted("its grid is no multiple of its cluster of {0}", spelt(clusterOf(launch)));
  case Obstacle::Residency:
    return describeResidency(launch, facts, usage);
  case Obstacle::SharedOptIn:
    return describeSharedOptIn(launch, arch, usage);
  case Obstacle::ClusterOptIn:
    return formatted("its cluster has {0} blocks, and can have at most {1} with no opt-in",
                     clusterOf(launch).volume(), portableClusterBlocks);
  case Obstacle::None:
    break;
  }
  return "";
}

std::string describeRemedy(LaunchObstacle obstacle, const KernelLaunch &launch,
                           const TargetFacts &facts, const ResourceUsage &usage) {
  if (obstacle == Obstacle::SharedOptIn)
    return formatted("opt in with cudaFuncSetAttribute(kernel, "
                     "cudaFuncAttributeMaxDynamicSharedMemorySize, {0})",
                     launch.dynamicSharedBytes);
  if (obstacle == Obstacle::ClusterOptIn)
    return "opt in with cudaFuncSetAttribute(kernel, "
           "cudaFuncAttributeNonPortableClusterSizeAllowed, 1)";
  if (obstacle == Obstacle::Residency)
    return "cudaOccupancyMaxActiveBlocksPerMultiprocessor gives the blocks that an SM holds";
  if (obstacle == Obstacle::Registers && facts.bounds.maxThreads == 0 && usage.registers != 0)
    return formatted("__launch_bounds__({0}) would cap it at the {1} registers that fit",
                     launch.threads,
                     mostRegisters(architectureOf(facts.target.arch), launch.threads, 1));
  return "";
}

} // namespace cuspill
