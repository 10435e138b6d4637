#pragma once

#include "model/Estimate.h"
#include "model/Target.h"
#include "pressure/KnownKernel.h"
#include "pressure/MathMode.h"
#include "support/Files.h"

namespace cuspill {

/// One file on one target, for Clang in process.
struct EstimateRequest {
  /// A command for Clang's driver, without its input. It is run in paths.folder.
  Strings arguments;
  std::string libdevice;
  Arch arch;
  MathMode math;
  /// From -maxrregcount, or zero.
  unsigned maxRegisters = 0;
  PathContext paths;
  bool detailed = false;

  // One paused parse serves requests that differ only in these.
  std::string source;
  std::vector<Buffer> buffers;
  std::vector<KnownKernel> known;
};
inline auto fields(EstimateRequest &v) {
  return std::tie(v.arguments, v.libdevice, v.arch, v.math, v.maxRegisters, v.paths, v.detailed,
                  v.source, v.buffers, v.known);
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

/// Whether Clang would find the same now.
bool stillHolds(const Lookup &lookup, llvm::ArrayRef<Buffer> buffers);

struct FileEstimate {
  std::vector<EstimatedKernel> kernels;
  /// The same request gives the same kernels for as long as these hold.
  std::vector<Lookup> lookups;
  /// For the next request, after an edit.
  std::vector<KnownKernel> known;
};
inline auto fields(FileEstimate &v) { return std::tie(v.kernels, v.lookups, v.known); }

/// Called at most once, in the middle of the parse: after the headers that come before the first
/// buffer's code, or with no buffer after those that every CUDA file has. It may put another
/// request in the first one's place. `adopt` then says whether the parse so far is that one's too,
/// and must have said so before the call returns.
using Pause = llvm::function_ref<void(llvm::function_ref<bool()> adopt)>;

/// Parses, optimises and estimates. Runs no other program.
Expected<FileEstimate> estimate(const EstimateRequest &request, Pause pause);

} // namespace cuspill
