// The changes that a finding can have without a search: gridConstantFix() and inliningFix(). Each
// takes a variable out of local memory. The result is empty if the change would be wrong, or if a
// macro spells the text to edit.
#pragma once

#include "model/Readings.h"

namespace clang {
class FunctionDecl;
} // namespace clang

namespace cuspill {

class SourceEditor;

/// Declares a kernel's parameter, given by its position from 1, `const __grid_constant__`.
Fix gridConstantFix(const clang::FunctionDecl &kernel, unsigned parameter,
                    const SourceEditor &editor);

/// Whether one instantiation of a kernel leaves its parameter, by its index from 0, as it is.
Reading readingOfParameter(const clang::FunctionDecl &kernel, unsigned index,
                           const SourceEditor &editor);

/// Removes `__noinline__` from every declaration of the function.
Fix inliningFix(const clang::FunctionDecl &function, const SourceEditor &editor);

} // namespace cuspill
