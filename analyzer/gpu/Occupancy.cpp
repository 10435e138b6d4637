#include "gpu/Occupancy.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace cuspill {
namespace {

unsigned blocksByRegisters(const Architecture &arch, unsigned registers, unsigned warps) {
  const uint64_t perWarp =
      llvm::alignTo(std::max(registers, 1U), registerStep) * uint64_t{warpSize};
  // The launch check rounds a block's warps up to a multiple of four sub-partitions, even on sm_60.
  if (registers > maxThreadRegisters || perWarp * llvm::alignTo(warps, 4U) > arch.registersPerBlock)
    return 0;
  const uint64_t warpsPerPartition = registersPerSm / arch.subPartitions / perWarp;
  return warpsPerPartition * arch.subPartitions / warps;
}

unsigned blocksBySharedMemory(const Architecture &arch, uint64_t bytes) {
  if (bytes > uint64_t{arch.sharedKiBPerBlock} * 1024)
    return 0;
  const uint64_t perBlock =
      llvm::alignTo(bytes + arch.reservedSharedBytes(), arch.sharedStepBytes());
  return perBlock == 0 ? arch.blocksPerSm : uint64_t{arch.sharedKiBPerSm} * 1024 / perBlock;
}

} // namespace

Occupancy occupancyOf(const Architecture &arch, const ResourceUsage &figures,
                      const KernelLaunch &launch) {
  if (launch.threads == 0 || launch.threads > maxBlockThreads)
    return {.threads = launch.threads};
  const unsigned warps = llvm::divideCeil(launch.threads, warpSize);
  const unsigned warpsPerSm = arch.threadsPerSm / warpSize;
  unsigned blocks = std::min(
      {arch.blocksPerSm, warpsPerSm / warps, blocksByRegisters(arch, figures.registers, warps),
       blocksBySharedMemory(arch, uint64_t{figures.sharedBytes} + launch.dynamicSharedBytes)});
  if (arch.barriersPerSm != 0 && figures.barriers != 0)
    blocks = std::min(blocks, arch.barriersPerSm / figures.barriers);
  const auto percent = static_cast<unsigned>(llvm::divideNearest(100 * blocks * warps, warpsPerSm));
  return {launch.threads, blocks, percent};
}

unsigned largestBlock(const Architecture &arch, unsigned registers) {
  unsigned warps = maxBlockThreads / warpSize;
  while (warps > 0 && blocksByRegisters(arch, registers, warps) == 0)
    --warps;
  return warps * warpSize;
}

unsigned mostRegisters(const Architecture &arch, unsigned threads, unsigned blocks) {
  const unsigned warps = llvm::divideCeil(std::max(threads, 1U), warpSize);
  unsigned registers = maxThreadRegisters;
  while (registers > 0 && blocksByRegisters(arch, registers, warps) < blocks)
    --registers;
  return registers;
}

LaunchObstacle obstacleTo(const KernelLaunch &launch, const TargetFacts &facts,
                          const ResourceUsage &figures) {
  const Architecture &arch = architectureOf(facts.target.arch);
  if (launch.threads > maxBlockThreads)
    return LaunchObstacle::BlockSize;
  if (facts.bounds.maxThreads != 0 && launch.threads > facts.bounds.maxThreads)
    return LaunchObstacle::LaunchBounds;
  if (launch.threads > largestBlock(arch, figures.registers))
    return LaunchObstacle::Registers;
  if (blocksBySharedMemory(arch, uint64_t{figures.sharedBytes} + launch.dynamicSharedBytes) == 0)
    return LaunchObstacle::SharedMemory;
  if (figures.stackBytes > maxStackBytes)
    return LaunchObstacle::Stack;
  return LaunchObstacle::None;
}

Occupancy occupancyOf(const TargetFacts &facts, const ResourceUsage &figures,
                      const KernelLaunch &launch) {
  return canStart(launch, facts, figures)
             ? occupancyOf(architectureOf(facts.target.arch), figures, launch)
             : Occupancy{.threads = launch.threads};
}

std::vector<KernelLaunch> knownLaunches(const Kernel &kernel, const TargetFacts &facts) {
  if (!kernel.launches.empty())
    return kernel.launches;
  if (facts.bounds.maxThreads == 0 || facts.bounds.maxThreads > maxBlockThreads)
    return {};
  return {{.location = facts.bounds.location,
           .threads = facts.bounds.maxThreads,
           .sharedUnknown = true}};
}

bool sharedMemoryUnknown(const KernelLaunch &launch, const Measurement &measured) {
  return measured.dynamicShared && launch.sharedUnknown;
}

std::optional<Occupancy> lowestOccupancy(const Kernel &kernel, const TargetFacts &facts) {
  std::optional<Occupancy> lowest;
  if (!facts.measured)
    return lowest;
  for (const KernelLaunch &launch : knownLaunches(kernel, facts)) {
    const Occupancy occupancy = occupancyOf(facts, *facts.measured, launch);
    if (!lowest || occupancy.percent < lowest->percent)
      lowest = occupancy;
  }
  return lowest;
}

unsigned largestBlock(const TargetFacts &facts, const ResourceUsage &figures) {
  const unsigned threads = largestBlock(architectureOf(facts.target.arch), figures.registers);
  return facts.bounds.maxThreads == 0 ? threads : std::min(threads, facts.bounds.maxThreads);
}

} // namespace cuspill
