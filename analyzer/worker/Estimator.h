// One estimate from start to end, inside the worker process: the front end parses the file, the
// pressure analysis estimates its kernels, and the changes found in the AST are attached to them.
// Start at estimate().
#pragma once

#include "frontend/Impersonation.h"
#include "frontend/Instantiation.h"
#include "frontend/Lookup.h"
#include "model/Estimate.h"
#include "model/Target.h"
#include "pressure/KnownKernel.h"
#include "pressure/MathMode.h"
#include "support/Files.h"

namespace cuspill {

/// Asks for the estimates of one file on one target.
struct EstimateRequest {
  /// A command for Clang's driver, without its input. It is run in paths.folder.
  Strings arguments;
  std::string libdevice;
  Arch arch;
  MathMode math;
  /// The value of -maxrregcount, or zero.
  unsigned maxRegisters = 0;
  PtxasLimits ptxas;
  PathContext paths;
  /// Whether to fill in each estimate's profile, with its rewrites.
  bool detailed = false;
  Impersonation impersonation = Impersonation::None;
  /// As in CodeOptions.
  bool restrictsPointers = false;

  // The requests that one worker serves may differ only in the members below.
  std::string source;
  std::vector<Buffer> buffers;
  /// Earlier estimates, which are reused for the kernels that have not changed.
  std::vector<KnownKernel> known;
  /// Whether to return the code of the kernels that are optimised.
  bool keepsCode = false;
  /// As in SourceInput.
  Instantiations skipped;
};
inline auto fields(EstimateRequest &v) {
  return std::tie(v.arguments, v.libdevice, v.arch, v.math, v.maxRegisters, v.ptxas, v.paths,
                  v.detailed, v.impersonation, v.restrictsPointers, v.source, v.buffers, v.known,
                  v.keepsCode, v.skipped);
}

struct FileEstimate {
  std::vector<EstimatedKernel> kernels;
  /// The same request gives the same kernels for as long as these hold.
  std::vector<Lookup> lookups;
  /// What to pass as EstimateRequest::known after the file is edited.
  std::vector<KnownKernel> known;
  /// The file's Outline. It stays packed, since most runs never read it.
  std::string outline;
  /// These four are as in ParsedFile.
  std::string errors;
  bool launchesArePartial = false;
  std::vector<Instantiations> chains;
  bool partial = false;
  /// For each kernel, KnownKernel::key.
  Strings keys;
  OptimisedCode code;
  /// The file's Readings, packed, if the request was a detailed one.
  std::string readings;
};
inline auto fields(FileEstimate &v) {
  return std::tie(v.kernels, v.lookups, v.known, v.outline, v.errors, v.launchesArePartial,
                  v.chains, v.partial, v.keys, v.code, v.readings);
}

/// Asks a paused estimate to answer another request instead, and returns whether it can.
using AdoptRequest = llvm::function_ref<bool(EstimateRequest)>;

/// Parses, optimises and estimates, and runs no other program. `pause` is called at most once, at
/// the pause that worker/EstimateService.h describes. The module is never freed, so the process
/// should exit soon afterwards.
Expected<FileEstimate> estimate(EstimateRequest request,
                                llvm::function_ref<void(AdoptRequest)> pause);

} // namespace cuspill
