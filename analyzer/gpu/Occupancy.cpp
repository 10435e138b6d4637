#include "gpu/Occupancy.h"

#include "gpu/LaunchLimits.h"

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

Occupancy occupancyOf(const TargetFacts &facts, const ResourceUsage &figures,
                      const KernelLaunch &launch) {
  if (!blockFits(launch, facts, figures))
    return {.threads = launch.threads};
  Occupancy occupancy = occupancyOf(architectureOf(facts.target.arch), figures, launch);
  occupancy.upperBound = launch.sharedUnknown && facts.measured && facts.measured->dynamicShared;
  return occupancy;
}

std::vector<KernelLaunch> knownLaunches(const Kernel &kernel, const TargetFacts &facts) {
  const ResourceUsage figures = facts.measured ? ResourceUsage(*facts.measured) : ResourceUsage();
  std::vector<KernelLaunch> made;
  llvm::copy_if(kernel.launches, std::back_inserter(made), [&](const KernelLaunch &launch) {
    return !llvm::is_contained(launch.excludedArchs, facts.target.arch.number) &&
           (blockFits(launch, facts, figures) ||
            !isAvoided(obstacleTo(launch, facts, figures), launch, facts.target));
  });
  std::vector<KernelLaunch> known;
  llvm::copy_if(made, std::back_inserter(known), [&](const KernelLaunch &launch) {
    return launch.threads != 0 &&
           (!launch.varies.block || llvm::none_of(made, [&](const KernelLaunch &other) {
             return other.location == launch.location && other.threads > launch.threads;
           }));
  });
  if (!known.empty() || facts.bounds.maxThreads == 0 || facts.bounds.maxThreads > maxBlockThreads)
    return known;
  KernelLaunch atBound{.location = facts.bounds.location,
                       .threads = facts.bounds.maxThreads,
                       .sharedUnknown = made.empty()};
  for (const KernelLaunch &launch : made) {
    atBound.dynamicSharedBytes = std::max(atBound.dynamicSharedBytes, launch.dynamicSharedBytes);
    atBound.sharedUnknown |= launch.sharedUnknown;
  }
  return {atBound};
}

std::optional<Occupancy> lowestOccupancy(const Kernel &kernel, const TargetFacts &facts) {
  std::optional<Occupancy> lowest;
  if (!facts.measured || !hasKnownLimits(facts.target.arch))
    return lowest;
  bool upperBound = false;
  for (const KernelLaunch &launch : knownLaunches(kernel, facts)) {
    const Occupancy occupancy = occupancyOf(facts, *facts.measured, launch);
    upperBound |= occupancy.upperBound;
    if (!lowest || occupancy.percent < lowest->percent)
      lowest = occupancy;
  }
  if (lowest)
    lowest->upperBound = upperBound && lowest->blocks > 0;
  return lowest;
}

unsigned largestBlock(const TargetFacts &facts, const ResourceUsage &figures) {
  const unsigned threads = largestBlock(architectureOf(facts.target.arch), figures.registers);
  return facts.bounds.maxThreads == 0 ? threads : std::min(threads, facts.bounds.maxThreads);
}

} // namespace cuspill
