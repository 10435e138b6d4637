#pragma once

// Edits that take a variable out of memory and leave the program's meaning alone. Each is empty
// where it would not be safe, or where a macro spells the place.

#include "model/Location.h"

namespace clang {
class FunctionDecl;
} // namespace clang

namespace cuspill {

/// Declares a kernel's parameter, by its position from 1, `const __grid_constant__`.
Fix gridConstantFix(const clang::FunctionDecl &kernel, unsigned parameter,
                    const PathContext &paths);

/// Removes `__noinline__` from every declaration.
Fix inliningFix(const clang::FunctionDecl &function, const PathContext &paths);

/// Before the name of a kernel that is no template and has no bounds.
Location roomForBounds(const clang::FunctionDecl &kernel, const PathContext &paths);

} // namespace cuspill
