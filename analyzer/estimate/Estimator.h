#pragma once

#include "model/Estimate.h"
#include "model/Target.h"
#include "support/Files.h"

namespace cuspill {

/// Which operations keep their correctly rounded slow paths.
struct MathMode {
  bool preciseFunctions = true;
  bool preciseDivision = true;
  bool preciseSqrt = true;
};
inline auto fields(MathMode &v) {
  return std::tie(v.preciseFunctions, v.preciseDivision, v.preciseSqrt);
}

/// One file on one target, for Clang in process.
struct EstimateRequest {
  /// A complete command for Clang's driver, run in paths.folder.
  Strings arguments;
  std::string libdevice;
  Arch arch;
  MathMode math;
  /// From -maxrregcount, or zero.
  unsigned maxRegisters = 0;
  PathContext paths;
  std::vector<Buffer> buffers;
};
inline auto fields(EstimateRequest &v) {
  return std::tie(v.arguments, v.libdevice, v.arch, v.math, v.maxRegisters, v.paths, v.buffers);
}

/// A path that Clang has looked at, and what it found.
struct Lookup {
  enum class Found : uint8_t { Nothing, File, Folder };
  std::string path;
  Found found = Found::Nothing;
  /// Of the contents, if Clang read them.
  std::string digest;
};
inline auto fields(Lookup &v) { return std::tie(v.path, v.found, v.digest); }

struct FileEstimate {
  std::vector<EstimatedKernel> kernels;
  /// The same request gives the same kernels for as long as these hold.
  std::vector<Lookup> lookups;
};
inline auto fields(FileEstimate &v) { return std::tie(v.kernels, v.lookups); }

/// Parses, optimises and estimates. Runs no other program.
Expected<FileEstimate> estimate(const EstimateRequest &request);

} // namespace cuspill
