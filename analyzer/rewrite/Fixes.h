// The changes that a finding offers without a trial compile: gridConstantFix() and inliningFix().
// Each takes a variable out of local memory and keeps the program's meaning. The result is empty
// if the change would not be safe, or if a macro spells the text to edit.
#pragma once

#include "model/Location.h"

namespace clang {
class FunctionDecl;
} // namespace clang

namespace cuspill {

class SourceEditor;

/// Declares a kernel's parameter, given by its position from 1, `const __grid_constant__`.
Fix gridConstantFix(const clang::FunctionDecl &kernel, unsigned parameter,
                    const SourceEditor &editor);

/// Removes `__noinline__` from every declaration of the function.
Fix inliningFix(const clang::FunctionDecl &function, const SourceEditor &editor);

} // namespace cuspill
