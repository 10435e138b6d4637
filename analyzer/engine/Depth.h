// How far each file is analysed.
#pragma once

#include "model/Kernel.h"
#include "model/Policy.h"
#include "worker/EstimateCache.h"
#include <set>

namespace cuspill {

enum class Measuring : uint8_t {
  None,
  /// Use a measurement if the cache has one, and compile nothing.
  FromCache,
  Compile,
};

enum class Estimating : uint8_t {
  None,
  /// The figures come from liveness alone.
  Model,
  /// They come from ptxas, on LLVM's PTX, unless a measurement makes that needless.
  Assembled,
  /// The same even beside a measurement, in order to compare the two.
  AlwaysAssembled,
};

struct Depth {
  Estimating estimating = Estimating::Assembled;
  Measuring measuring = Measuring::Compile;
  /// With a profile, measurements need line information too, so the build's own are not used.
  EstimateDetail detail = EstimateDetail::Summary;
  /// The kernels that match this wildcard are also measured without their register caps.
  std::optional<std::string> liftCapsOf;

  /// If set, the SASS is read of each kernel that spills, and of each that `needsCauses` accepts.
  bool readsSass = true;
  bool (*needsCauses)(const Kernel &, const Policy &) = nullptr;
  /// If set, the SASS is read of exactly the kernels that match this wildcard. Where there is no
  /// nvdisasm, estimates have a profile in its place.
  std::optional<std::string> explains;
  /// Whether the machine code keeps its instructions.
  bool listsSass = false;
  Pace pace = Pace::Batch;
  /// The SASS of a binary's kernel is not read if its code has one of these fingerprints.
  std::set<std::string> unchangedCode;

  bool compiles() const { return measuring == Measuring::Compile; }
};

} // namespace cuspill
