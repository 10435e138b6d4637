#include "gpu/LaunchLimits.h"

#include "gpu/Occupancy.h"

namespace cuspill {
namespace {

using Obstacle = LaunchObstacle;

bool isWithin(const Extent &extent, const Extent &limit) {
  return !extent.empty() && extent.x <= limit.x && extent.y <= limit.y && extent.z <= limit.z;
}

Obstacle obstacleToBlock(const KernelLaunch &launch, const TargetFacts &facts,
                         const ResourceUsage &figures) {
  const Architecture &arch = architectureOf(facts.target.arch);
  if (launch.threads > maxBlockThreads)
    return Obstacle::BlockSize;
  if (facts.bounds.maxThreads != 0 && launch.threads > facts.bounds.maxThreads)
    return Obstacle::LaunchBounds;
  if (launch.threads > largestBlock(arch, figures.registers))
    return Obstacle::Registers;
  if (uint64_t{figures.sharedBytes} + launch.dynamicSharedBytes >
      uint64_t{arch.sharedKiBPerBlock} * 1024)
    return Obstacle::SharedMemory;
  return figures.stackBytes > maxStackBytes ? Obstacle::Stack : Obstacle::None;
}

Obstacle obstacleToCluster(const KernelLaunch &launch) {
  const KernelDemands &demands = launch.demands;
  const Extent cluster = clusterOf(launch);
  if (!cluster.known())
    return demands.anyCluster && launch.cluster.known() && !launch.optIns.cluster
               ? Obstacle::RequiredCluster
               : Obstacle::None;
  if (demands.cluster.known() && cluster != demands.cluster)
    return Obstacle::RequiredCluster;
  if (cluster.empty() || cluster.volume() > maxClusterBlocks ||
      (demands.maxClusterBlocks != 0 && cluster.volume() > demands.maxClusterBlocks))
    return Obstacle::ClusterSize;
  // Under __block_size__ the grid counts clusters.
  for (const auto [blocks, each] : llvm::zip(launch.grid.sizes(), cluster.sizes()))
    if (blocks != Extent::unknown && blocks % each != 0 && !demands.block.known())
      return Obstacle::ClusterGrid;
  return Obstacle::None;
}

bool isResident(const KernelLaunch &launch, const TargetFacts &facts,
                const ResourceUsage &figures) {
  if (!launch.cooperative || launch.threads == 0)
    return true;
  const uint64_t held = occupancyOf(architectureOf(facts.target.arch), figures, launch).blocks;
  return launch.grid.known() ? launch.grid.volume() <= held * mostSms(facts.target.arch)
                             : launch.gridPerSm <= held;
}

} // namespace

Extent clusterOf(const KernelLaunch &launch) {
  return launch.cluster == Extent{0, 0, 0} ? launch.demands.cluster : launch.cluster;
}

std::optional<unsigned> grantedSharedBytes(const OptIns &optIns, const Architecture &arch,
                                           const ResourceUsage &figures) {
  std::optional<unsigned> granted;
  for (const unsigned bytes : optIns.sharedBytes)
    if (uint64_t{figures.sharedBytes} + bytes <= uint64_t{arch.sharedKiBPerBlock} * 1024)
      granted = std::max(granted.value_or(0), bytes);
  return granted;
}

unsigned mostSms(Arch arch) {
  constexpr std::pair<unsigned, unsigned> byGeneration[] = {{5, 24},  {6, 60},   {7, 84},  {8, 144},
                                                            {9, 132}, {10, 160}, {12, 192}};
  constexpr unsigned beyondAny = 256;
  for (const auto &[generation, sms] : byGeneration)
    if (generation == arch.number / 10)
      return sms;
  return beyondAny;
}

LaunchObstacle obstacleTo(const KernelLaunch &launch, const TargetFacts &facts,
                          const ResourceUsage &figures) {
  constexpr unsigned firstWithClusters = 90;
  const bool hasClusters = facts.target.arch.number >= firstWithClusters;
  if (launch.demands.block.known() && launch.block != launch.demands.block)
    return Obstacle::RequiredBlock;
  if (const Obstacle obstacle = obstacleToBlock(launch, facts, figures); obstacle != Obstacle::None)
    return obstacle;
  if (!isWithin(launch.block, maxBlockExtent))
    return Obstacle::BlockExtent;
  if (!isWithin(launch.grid, maxGridExtent))
    return Obstacle::GridExtent;
  if (const Obstacle obstacle = obstacleToCluster(launch);
      hasClusters && obstacle != Obstacle::None)
    return obstacle;
  if (!isResident(launch, facts, figures))
    return Obstacle::Residency;
  if (launch.optIns.sharedKnown &&
      figures.sharedBytes + launch.dynamicSharedBytes > defaultSharedBytes &&
      launch.dynamicSharedBytes >
          grantedSharedBytes(launch.optIns, architectureOf(facts.target.arch), figures).value_or(0))
    return Obstacle::SharedOptIn;
  const Extent cluster = clusterOf(launch);
  return hasClusters && cluster.known() && cluster.volume() > portableClusterBlocks &&
                 !launch.optIns.cluster
             ? Obstacle::ClusterOptIn
             : Obstacle::None;
}

bool blockFits(const KernelLaunch &launch, const TargetFacts &facts, const ResourceUsage &figures) {
  return obstacleToBlock(launch, facts, figures) == Obstacle::None;
}

bool resourcesAllow(const KernelLaunch &launch, const TargetFacts &facts,
                    const ResourceUsage &figures) {
  return isAvoided(obstacleTo(launch, facts, figures), launch, facts.target) ||
         (blockFits(launch, facts, figures) && isResident(launch, facts, figures));
}

bool isAvoided(LaunchObstacle obstacle, const KernelLaunch &launch, const Target &target) {
  if (llvm::is_contained(launch.excludedArchs, target.arch.number))
    return true;
  if (obstacle == Obstacle::None || obstacle == Obstacle::Stack)
    return false;
  return launch.checksKernel || (launch.checksSharedMemory && (obstacle == Obstacle::SharedMemory ||
                                                               obstacle == Obstacle::Residency));
}

bool dependsOnValues(LaunchObstacle obstacle, const KernelLaunch &launch) {
  const KernelLaunch::Varies &varies = launch.varies;
  switch (obstacle) {
  case Obstacle::RequiredBlock:
  case Obstacle::BlockSize:
  case Obstacle::LaunchBounds:
  case Obstacle::Registers:
  case Obstacle::BlockExtent:
    return varies.block;
  case Obstacle::SharedMemory:
  case Obstacle::SharedOptIn:
    return varies.sharedBytes;
  case Obstacle::GridExtent:
    return varies.grid;
  case Obstacle::RequiredCluster:
  case Obstacle::ClusterSize:
  case Obstacle::ClusterOptIn:
    return varies.cluster;
  case Obstacle::ClusterGrid:
    return varies.cluster || varies.grid;
  case Obstacle::Residency:
    return varies.block || varies.sharedBytes || varies.grid;
  case Obstacle::Stack:
  case Obstacle::None:
    break;
  }
  return false;
}

} // namespace cuspill
