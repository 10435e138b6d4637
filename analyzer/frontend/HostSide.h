// Parses the host side of a file, for launches that the device side sees in another way. Start at
// findHostSideLaunches().
#pragma once

#include "launches/FindKernelLaunches.h"

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include <memory>

namespace clang {
class CompilerInvocation;
} // namespace clang
namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace cuspill {

FoundLaunches findKernelLaunches(clang::ASTContext &ast, const ArchConditions &conditions,
                                 const PathContext &paths);

/// The command for the host side of a command for the device side.
Strings hostSideArguments(const Strings &arguments);

/// Absent if Clang finds an error.
std::optional<FoundLaunches>
findHostSideLaunches(std::shared_ptr<clang::CompilerInvocation> invocation,
                     llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files,
                     const PathContext &paths);

} // namespace cuspill
