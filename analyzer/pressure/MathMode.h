// MathMode: the compiler's floating-point flags, as far as they change register pressure.
#pragma once

#include <tuple>

namespace cuspill {

struct MathMode {
  /// Which single-precision operations are correctly rounded, and so keep their slow paths.
  bool preciseFunctions = true;
  bool preciseDivision = true;
  bool preciseSqrt = true;
  bool flushesDenormals = false;
  /// Whether a multiplication and an addition may become one instruction.
  bool contracts = true;
};
inline auto fields(MathMode &v) {
  return std::tie(v.preciseFunctions, v.preciseDivision, v.preciseSqrt, v.flushesDenormals,
                  v.contracts);
}

} // namespace cuspill
