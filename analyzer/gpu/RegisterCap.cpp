#include "gpu/RegisterCap.h"

#include "gpu/Occupancy.h"

#include <llvm/Support/MathExtras.h>

namespace cuspill {

bool smCanHold(const Architecture &arch, const LaunchBounds &bounds) {
  return bounds.minBlocks <= arch.blocksPerSm &&
         llvm::alignTo(bounds.maxThreads, warpSize) * bounds.minBlocks <= arch.threadsPerSm;
}

RegisterCap registerCap(const Architecture &arch, const LaunchBounds &bounds, unsigned maxRRegCount,
                        const PtxasLimits &options) {
  using Origin = RegisterCap::Origin;
  const unsigned floor = arch.number >= 70 ? 24 : 16; // ptxas raises a lower request to this
  const auto capAt = [&](unsigned registers, Origin origin) -> RegisterCap {
    if (registers >= maxThreadRegisters)
      return {maxThreadRegisters, Origin::Architecture, options};
    return {std::max(registers, floor), origin, options};
  };
  if (options.overrideAttributes && maxRRegCount != 0)
    return capAt(maxRRegCount, Origin::MaxRRegCount);
  if (bounds.maxRegisters != 0)
    return capAt(bounds.maxRegisters, Origin::MaxNReg);

  // ptxas ignores its own bounds when it is given -maxrregcount.
  LaunchBounds applied = bounds;
  if (maxRRegCount == 0 && options.maxThreads != 0 &&
      (bounds.maxThreads == 0 || options.overrideAttributes))
    applied.maxThreads = options.maxThreads;
  if (maxRRegCount == 0 && options.minBlocks != 0 &&
      (bounds.minBlocks == 0 || options.overrideAttributes))
    applied.minBlocks = options.minBlocks;
  if (applied.maxThreads != 0) {
    const unsigned blocks = smCanHold(arch, applied) ? std::max(applied.minBlocks, 1U) : 1;
    return capAt(mostRegisters(arch, applied.maxThreads, blocks),
                 applied == bounds ? Origin::LaunchBounds : Origin::PtxasBounds);
  }
  return capAt(maxRRegCount == 0 ? maxThreadRegisters : maxRRegCount, Origin::MaxRRegCount);
}

} // namespace cuspill
