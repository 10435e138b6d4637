// Turns a launch on symbolic values into one KernelLaunch for each case of its kernel and sizes.
// Start at casesOf().
#pragma once

#include "launches/Cases.h"
#include "launches/HostEffects.h"
#include "model/KernelLaunch.h"

namespace cuspill {

struct LaunchCase {
  const clang::FunctionDecl *kernel = nullptr;
  /// Without its locations, and without what the kernel demands or has opted in to.
  KernelLaunch launch;
};

/// A case whose kernel is not known is left out.
std::vector<LaunchCase> casesOf(const HostLaunch &launch, Solver &solver);

/// Equal for launches that have the same cases at the same place, as in a timing loop.
std::vector<uintptr_t> identityOf(const HostLaunch &launch);

/// Null unless the term is a kernel.
const clang::FunctionDecl *kernelOf(const Term *term);

/// What the launch's sizes and conditions come from.
Origins originsOf(const HostLaunch &launch);

} // namespace cuspill
