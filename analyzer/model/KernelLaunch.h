// Launch configurations and the limits related to them: launch bounds, occupancy and register caps.
#pragma once

#include "model/Location.h"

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

/// A launch whose block size is a constant, or a block size from the configuration.
struct KernelLaunch {
  /// Unknown for a block size from the configuration.
  Location location;
  unsigned threads = 0;
  /// Zero if it is not a constant.
  unsigned dynamicSharedBytes = 0;
  /// The size of the dynamic shared memory is decided at run time.
  bool sharedUnknown = false;
  /// The launch is under a run-time condition, so it may run only on some GPUs.
  bool conditional = false;

  auto operator<=>(const KernelLaunch &) const = default;
};
inline auto fields(KernelLaunch &v) {
  return std::tie(v.location, v.threads, v.dynamicSharedBytes, v.sharedUnknown, v.conditional);
}

/// How many blocks of a known size an SM holds.
struct Occupancy {
  unsigned threads = 0;
  unsigned blocks = 0;
  unsigned percent = 0;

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
