// Reads from the AST what each line of the device code writes, loads and calls. Start at
// findOutline().
#pragma once

#include "model/Outline.h"

namespace clang {
class ASTContext;
class FunctionDecl;
} // namespace clang

namespace cuspill {

/// `functions` are those for which device code is generated. A library's are left out.
Outline findOutline(llvm::ArrayRef<const clang::FunctionDecl *> functions,
                    const clang::ASTContext &ast, const PathContext &paths);

} // namespace cuspill
