#include "gpu/RegisterCap.h"

#include "gpu/Occupancy.h"

#include <llvm/Support/MathExtras.h>

namespace cuspill {

bool smCanHold(const Architecture &arch, const LaunchBounds &bounds) {
  return bounds.minBlocks <= arch.blocksPerSm &&
         llvm::alignTo(bounds.maxThreads, warpSize) * bounds.minBlocks <= arch.threadsPerSm;
}

RegisterCap registerCap(const Architecture &arch, const LaunchBounds &bounds,
                        unsigned maxRRegCount) {
  using Origin = RegisterCap::Origin;
  const unsigned floor = arch.number >= 70 ? 24 : 16; // ptxas raises a lower request to this
  const auto capAt = [&](unsigned registers, Origin origin) -> RegisterCap {
    if (registers >= maxThreadRegisters)
      return {maxThreadRegisters, Origin::Architecture};
    return {std::max(registers, floor), origin};
  };
  if (bounds.maxRegisters != 0)
    return capAt(bounds.maxRegisters, Origin::MaxNReg);
  if (bounds.maxThreads != 0) {
    const unsigned blocks = smCanHold(arch, bounds) ? std::max(bounds.minBlocks, 1U) : 1;
    return capAt(mostRegisters(arch, bounds.maxThreads, blocks), Origin::LaunchBounds);
  }
  return capAt(maxRRegCount == 0 ? maxThreadRegisters : maxRRegCount, Origin::MaxRRegCount);
}

} // namespace cuspill
