// How far each file is analysed.
#pragma once

#include "worker/EstimateCache.h"

namespace cuspill {

enum class Measuring : uint8_t {
  None,
  /// Use a measurement if the cache has one, and compile nothing.
  FromCache,
  Compile,
};

enum class Estimating : uint8_t {
  None,
  Plain,
  /// A kernel with no measurement starts from its last one. See worker/Anchors.h.
  Anchored,
};

struct Depth {
  Estimating estimating = Estimating::Plain;
  Measuring measuring = Measuring::Compile;
  /// With a profile, measurements need line information too, so the build's own are not used.
  EstimateDetail detail = EstimateDetail::Summary;
  /// The kernels that match this wildcard are also measured without their register caps.
  std::optional<std::string> liftCapsOf;

  bool compiles() const { return measuring == Measuring::Compile; }
};

} // namespace cuspill
