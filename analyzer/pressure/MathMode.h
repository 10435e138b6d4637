// MathMode: the compiler's floating-point flags, as far as they change register pressure.
#pragma once

#include <tuple>

namespace cuspill {

/// Which single-precision operations are correctly rounded, and so keep their slow paths.
struct MathMode {
  bool preciseFunctions = true;
  bool preciseDivision = true;
  bool preciseSqrt = true;
};
inline auto fields(MathMode &v) {
  return std::tie(v.preciseFunctions, v.preciseDivision, v.preciseSqrt);
}

} // namespace cuspill
