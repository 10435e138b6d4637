#include "gpu/Occupancy.h"
#include "tests/support/Sandbox.h"

#include <cuda_occupancy.h>

namespace cuspill::test {
namespace {

/// The header has the rules and the blocks per SM; a GPU's sizes are its input.
std::optional<int> oracle(const Architecture &arch, const ResourceUsage &figures,
                          const KernelLaunch &launch) {
  cudaOccDeviceProp device;
  device.computeMajor = static_cast<int>(arch.number / 10);
  device.computeMinor = static_cast<int>(arch.number % 10);
  device.maxThreadsPerBlock = 1024;
  device.maxThreadsPerMultiprocessor = static_cast<int>(arch.threadsPerSm);
  device.regsPerBlock = static_cast<int>(arch.registersPerBlock);
  device.regsPerMultiprocessor = 65536;
  device.warpSize = 32;
  device.sharedMemPerBlock = size_t{48} * 1024;
  device.sharedMemPerMultiprocessor = size_t{arch.sharedKiBPerSm} * 1024;
  device.sharedMemPerBlockOptin = size_t{arch.sharedKiBPerBlock} * 1024;
  device.reservedSharedMemPerBlock = arch.number >= 80 ? 1024 : 0;
  device.numSms = 1;
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = 1024;
  kernel.numRegs = static_cast<int>(figures.registers);
  kernel.sharedSizeBytes = figures.sharedBytes;
  kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  kernel.maxDynamicSharedSizeBytes = device.sharedMemPerBlockOptin - figures.sharedBytes;
  kernel.numBlockBarriers = static_cast<int>(figures.barriers);
  const cudaOccDeviceState state;
  cudaOccResult result{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state,
                                              static_cast<int>(launch.threads),
                                              launch.dynamicSharedBytes) != CUDA_OCC_SUCCESS)
    return std::nullopt;
  return result.activeBlocksPerMultiprocessor;
}

/// An older header does not know the newest architectures, but must know all of its own toolkit's.
std::vector<Architecture> knownToOracle() {
  std::vector<Architecture> known;
  llvm::copy_if(architectures(), std::back_inserter(known), [](const Architecture &arch) {
    return oracle(arch, {.registers = 32}, {.threads = 32}).has_value();
  });
  return known;
}

TEST(Occupancy, EqualsTheToolkitsOverRegistersAndBlockSizes) {
  ASSERT_GE(knownToOracle().size(), 17U);
  for (const Architecture &arch : knownToOracle())
    for (unsigned registers = 1; registers <= 255; ++registers)
      for (unsigned threads = 1; threads <= 1056; threads += threads % 32 == 0 ? 1 : 31) {
        const ResourceUsage figures{.registers = registers};
        const auto expected = oracle(arch, figures, {.threads = threads});
        ASSERT_EQ(occupancyOf(arch, figures, {.threads = threads}).blocks, expected)
            << "sm_" << arch.number << ", " << registers << " registers, " << threads << " threads";
        ASSERT_EQ(threads <= largestBlock(arch, registers), expected > 0);
      }
}

TEST(Occupancy, EqualsTheToolkitsOverSharedMemoryAndBarriers) {
  for (const Architecture &arch : knownToOracle())
    for (const unsigned fixed : {0U, 1U, 400U, 49152U})
      for (unsigned dynamic = 0; dynamic < 240 * 1024; dynamic += dynamic % 128 == 0 ? 1 : 127)
        for (const unsigned barriers : {0U, 1U, 3U, 16U}) {
          const ResourceUsage figures{.registers = 24, .sharedBytes = fixed, .barriers = barriers};
          const KernelLaunch launch{.threads = 32, .dynamicSharedBytes = dynamic};
          ASSERT_EQ(occupancyOf(arch, figures, launch).blocks, oracle(arch, figures, launch))
              << "sm_" << arch.number << ", " << fixed << " + " << dynamic << " bytes, " << barriers
              << " barriers";
        }
}

} // namespace
} // namespace cuspill::test
