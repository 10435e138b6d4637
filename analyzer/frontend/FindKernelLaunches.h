// Finds the kernel launches in host code whose block size is known at compile time, and notes which
// of them are behind a run-time condition. Start at findKernelLaunches().
#pragma once

#include "model/KernelLaunch.h"

#include <map>
#include <vector>

namespace clang {
class ASTContext;
class FunctionDecl;
} // namespace clang

namespace cuspill {

class ArchConditions;

/// The map's keys are the kernels' canonical declarations.
std::map<const clang::FunctionDecl *, std::vector<KernelLaunch>>
findKernelLaunches(clang::ASTContext &ast, const ArchConditions &conditions,
                   const PathContext &paths);

} // namespace cuspill
