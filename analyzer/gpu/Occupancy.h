// Computes occupancy. Start at occupancyOf().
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

/// The occupancy of a launch of this kernel: no blocks if it cannot start.
Occupancy occupancyOf(const TargetFacts &facts, const ResourceUsage &figures,
                      const KernelLaunch &launch);

/// The kernel's launches on the target whose block size is known, or else one at its launch bound.
/// Of a block size that varies at run time only the largest counts.
std::vector<KernelLaunch> knownLaunches(const Kernel &kernel, const TargetFacts &facts);

/// The measured occupancy of the known launch that has the lowest. It is an upper bound if that of
/// any launch is.
std::optional<Occupancy> lowestOccupancy(const Kernel &kernel, const TargetFacts &facts);

/// The largest block that can start, by the measured registers and the launch bound.
unsigned largestBlock(const TargetFacts &facts, const ResourceUsage &figures);

} // namespace cuspill
