// The device code of one source for one target: what compile/ makes and binary/ reads.
#pragma once

#include "model/Measurement.h"
#include "model/Target.h"

namespace cuspill {

/// Any of the three parts may be missing, and is then empty.
struct DeviceCode {
  Target target;
  Stage stage = Stage::Final;
  std::string ptx;
  /// The output of ptxas -v.
  std::string log;
  std::string cubin;
  /// For the paths in the PTX and the cubin. They are those of the checkout that was compiled,
  /// which for cached code may not be this run's.
  PathContext paths;
  /// The warnings that the compiler printed while it made the PTX.
  std::string messages;
};
inline auto fields(DeviceCode &v) {
  return std::tie(v.target, v.stage, v.ptx, v.log, v.cubin, v.paths, v.messages);
}

} // namespace cuspill
