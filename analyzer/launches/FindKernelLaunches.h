// Finds the kernel launches in host code, with whatever is known about their sizes and about the
// conditions that they are under. Start at findKernelLaunches().
#pragma once

#include "model/KernelLaunch.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>
#include <vector>

namespace clang {
class ASTContext;
class FunctionDecl;
class SourceLocation;
} // namespace clang

namespace cuspill {

class ArchConditions;

using Locate = llvm::function_ref<Location(clang::SourceLocation)>;

struct FoundLaunches {
  /// By launchKeyOf().
  std::map<std::string, std::vector<KernelLaunch>> byKernel;
  /// The host compiler may read some launch in another way, so its sizes were left unknown.
  bool needsHostSide = false;
  /// The host code has too many paths for all its launches to be checked.
  bool partial = false;
};

FoundLaunches findKernelLaunches(clang::ASTContext &ast, const ArchConditions &conditions,
                                 Locate locate);

/// Identifies a kernel in the parses of both the device side and the host side.
std::string launchKeyOf(const clang::FunctionDecl &kernel);

} // namespace cuspill
