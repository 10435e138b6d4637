// Runs Clang in process on the device side of one CUDA file, and returns its unoptimised IR and its
// kernels. Start at parse().
#pragma once

#include "frontend/DeviceFunction.h"
#include "frontend/Impersonation.h"
#include "frontend/Lookup.h"
#include "frontend/SourceInput.h"
#include "model/Estimate.h"
#include "model/Outline.h"

#include <memory>

namespace clang {
class ASTContext;
} // namespace clang

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace cuspill {

struct ParsedFile {
  /// The device code, not yet optimised, with debug information.
  std::unique_ptr<llvm::Module> module;
  /// Each has its symbol, location, bounds, launches and origin, and nothing else.
  std::vector<EstimatedKernel> kernels;
  /// Each kernel's key among the launches, and whether those had to come from the host side.
  Strings launchKeys;
  bool needsHostSide = false;
  /// As in FoundLaunches.
  bool launchesArePartial = false;
  Outline outline;
  std::vector<Lookup> lookups;
  /// Clang's first errors, if it has rejected code that no kernel reaches.
  std::string errors;
  /// For each kernel, the chain of InstantiationFilter.
  std::vector<Instantiations> chains;
  /// Instantiations were skipped. Kernels may then be missing, and none has launches or an origin.
  bool partial = false;
};

/// Asks a paused parse to continue with another input, and returns whether it can.
using AdoptInput = llvm::function_ref<bool(SourceInput)>;

/// Either callback may be null.
struct ParseCallbacks {
  /// Called at most once, at the pause that worker/EstimateService.h describes.
  llvm::function_ref<void(AdoptInput)> pause;
  /// Called after a parse with no error in a kernel's code. The declarations are valid only during
  /// the call.
  llvm::function_ref<void(clang::ASTContext &, llvm::ArrayRef<DeviceFunction>)> inspect;
};

/// `arguments` are a command for Clang's driver, without an input, to run in `paths.folder`. A
/// parse that fails is repeated if NvccCompat has a fixup for an error, and then with less
/// impersonation. The result's error quotes Clang's first errors.
Expected<ParsedFile> parse(const Strings &arguments, Impersonation impersonation,
                           const PathContext &paths, SourceInput input, llvm::LLVMContext &context,
                           ParseCallbacks callbacks);

} // namespace cuspill
