#pragma once

#include "model/KernelLaunch.h"

#include <map>
#include <vector>

namespace clang {
class ASTContext;
class FunctionDecl;
class SourceLocation;
class SourceManager;
} // namespace clang

namespace cuspill {

class ArchConditions;

/// Where a macro is involved, the place of its use.
Location locationOf(clang::SourceLocation location, const clang::SourceManager &sources,
                    const PathContext &paths);

/// The launches whose block size is a constant, by each kernel's canonical declaration.
std::map<const clang::FunctionDecl *, std::vector<KernelLaunch>>
findLaunches(clang::ASTContext &ast, const ArchConditions &conditions, const PathContext &paths);

} // namespace cuspill
