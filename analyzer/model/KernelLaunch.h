// Launch configurations and the limits related to them: launch bounds, occupancy and register caps.
#pragma once

#include "model/Location.h"

#include <llvm/Support/MathExtras.h>

#include <array>

namespace cuspill {

/// The limits that a kernel's attributes set. Zero means that a limit is not given.
struct LaunchBounds {
  unsigned maxThreads = 0;
  unsigned minBlocks = 0;
  /// From __maxnreg__.
  unsigned maxRegisters = 0;
  /// The attribute's location. It is known only if Clang has parsed the file.
  Location location;

  /// "__launch_bounds__(1024, 2)".
  std::string spelling() const;
  bool operator==(const LaunchBounds &) const = default;
};
inline auto fields(LaunchBounds &v) {
  return std::tie(v.maxThreads, v.minBlocks, v.maxRegisters, v.location);
}

/// The size of a block, a grid or a cluster.
struct Extent {
  static constexpr int64_t unknown = -1;
  int64_t x = unknown;
  int64_t y = unknown;
  int64_t z = unknown;

  std::array<int64_t, 3> sizes() const { return {x, y, z}; }
  bool known() const { return x != unknown && y != unknown && z != unknown; }
  bool empty() const { return x == 0 || y == 0 || z == 0; }
  /// The extent must be known.
  uint64_t volume() const {
    return llvm::SaturatingMultiply<uint64_t>(llvm::SaturatingMultiply<uint64_t>(x, y), z);
  }
  bool operator==(const Extent &) const = default;
};
inline auto fields(Extent &v) { return std::tie(v.x, v.y, v.z); }

/// What a kernel's attributes require of each launch, apart from its launch bounds.
struct KernelDemands {
  /// From __block_size__ and __cluster_dims__. Each is unknown if it is not given.
  Extent block;
  Extent cluster;
  /// __cluster_dims__() leaves the size to the launch, which must give one.
  bool anyCluster = false;
  /// The third argument of __launch_bounds__, or zero.
  unsigned maxClusterBlocks = 0;

  bool operator==(const KernelDemands &) const = default;
};
inline auto fields(KernelDemands &v) {
  return std::tie(v.block, v.cluster, v.anyCluster, v.maxClusterBlocks);
}

/// The calls of cudaFuncSetAttribute that a file makes for a kernel.
struct OptIns {
  /// Whether `sharedBytes` has them all. If not, the kernel is taken to have what it needs.
  bool sharedKnown = false;
  /// The sizes of dynamic shared memory, in ascending order.
  std::vector<unsigned> sharedBytes;
  /// The file may set one of the attributes for clusters.
  bool cluster = false;
  /// Another file can name the kernel, or get its address.
  bool openToOtherFiles = false;
  /// The file may launch the kernel in a way that was not followed, such as through a pointer.
  bool hidesLaunches = false;

  bool operator==(const OptIns &) const = default;
};
inline auto fields(OptIns &v) {
  return std::tie(v.sharedKnown, v.sharedBytes, v.cluster, v.openToOtherFiles, v.hidesLaunches);
}

/// One case of a launch in the source, or a block size from the configuration.
struct KernelLaunch {
  /// The launch, or the call of a helper that gives it its kernel or its sizes. Unknown for a block
  /// size from the configuration.
  Location location;
  /// Zero if the block size is decided at run time.
  unsigned threads = 0;
  /// Zero if it is not a constant.
  unsigned dynamicSharedBytes = 0;
  /// The size of the dynamic shared memory is decided at run time.
  bool sharedUnknown = false;
  /// The launch is under a run-time condition, so it may run only on some GPUs.
  bool conditional = false;

  Extent block;
  Extent grid;
  /// All zeroes if the launch gives none.
  Extent cluster;
  bool cooperative = false;
  /// For a cooperative grid that is a multiple of the GPU's SM count, the factor.
  unsigned gridPerSm = 0;

  /// The sizes that have other values too, depending on run-time values.
  struct Varies {
    bool block = false;
    bool grid = false;
    bool cluster = false;
    bool sharedBytes = false;

    bool operator==(const Varies &) const = default;
  } varies;
  /// It is under a test of what the kernel can be launched with, or of the GPU's shared memory.
  bool checksKernel = false;
  bool checksSharedMemory = false;
  /// The architectures that a test of the compute capability keeps it from, such as 80.
  std::vector<unsigned> excludedArchs;
  /// No call in this file reaches it, but its function can be called from another.
  bool onlyFromOtherFiles = false;
  /// Clang rejected some of the file's host code, which may have guarded the launch.
  bool besideErrors = false;

  KernelDemands demands;
  OptIns optIns;
  /// The launch itself, if `location` is a helper's call.
  Location statement;
  /// A call of the function that `location` is in, if the file has one.
  Location caller;

  bool operator==(const KernelLaunch &) const = default;
};
inline auto fields(KernelLaunch::Varies &v) {
  return std::tie(v.block, v.grid, v.cluster, v.sharedBytes);
}
inline auto fields(KernelLaunch &v) {
  return std::tie(v.location, v.threads, v.dynamicSharedBytes, v.sharedUnknown, v.conditional,
                  v.block, v.grid, v.cluster, v.cooperative, v.gridPerSm, v.varies, v.checksKernel,
                  v.checksSharedMemory, v.excludedArchs, v.onlyFromOtherFiles, v.besideErrors,
                  v.demands, v.optIns, v.statement, v.caller);
}

/// How many blocks of a known size an SM holds.
struct Occupancy {
  unsigned threads = 0;
  unsigned blocks = 0;
  unsigned percent = 0;
  /// It ignores dynamic shared memory whose size is not known, so the real figure may be lower.
  bool upperBound = false;

  /// "25%", or "≤25%" for an upper bound.
  std::string spelling() const { return formatted("{0}{1}%", upperBound ? "≤" : "", percent); }
  bool operator==(const Occupancy &) const = default;
};

/// The options of ptxas, other than -maxrregcount, that change a kernel's cap. Zero means that one
/// is not given.
struct PtxasLimits {
  /// From -maxntid and -minnctapersm.
  unsigned maxThreads = 0;
  unsigned minBlocks = 0;
  /// With -override-directive-values the options take the place of a kernel's attributes.
  bool overrideAttributes = false;
  /// With -Ofc ptxas allocates registers with less care, and may spill what would fit.
  bool fastCompile = false;

  bool operator==(const PtxasLimits &) const = default;
};
inline auto fields(PtxasLimits &v) {
  return std::tie(v.maxThreads, v.minBlocks, v.overrideAttributes, v.fastCompile);
}

/// The most registers that ptxas may give a thread.
struct RegisterCap {
  enum class Origin : uint8_t {
    Architecture,
    LaunchBounds,
    MaxNReg,
    MaxRRegCount,
    /// ptxas's own -maxntid or -minnctapersm.
    PtxasBounds,
    /// These two cap only a part of a kernel: a branch, and a callee.
    SetMaxNReg,
    LocalMaxNReg,
  };
  unsigned registers = 0;
  Origin origin = Origin::Architecture;
  PtxasLimits options;

  bool operator==(const RegisterCap &) const = default;
};

/// A setmaxnreg instruction: the registers that a warpgroup has from there on.
struct RegisterBudget {
  unsigned registers = 0;
  Location location;

  bool operator==(const RegisterBudget &) const = default;
};
inline auto fields(RegisterBudget &v) { return std::tie(v.registers, v.location); }

} // namespace cuspill
