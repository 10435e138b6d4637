// Finds the template argument in a call that gives a kernel its launch bounds.
#pragma once

#include "frontend/TemplateMentions.h"
#include "model/KernelLaunch.h"

namespace clang {
class ASTContext;
class Expr;
class FunctionDecl;
} // namespace clang

namespace cuspill {

/// Whether __launch_bounds__ or __maxnreg__ depends on the template's parameters.
bool hasDependentBounds(const clang::FunctionDecl &kernel);

/// The argument has the value of a bound, and is the callee's own or that of a class among the
/// kernel's `mentions`. The search follows the call's variables and type aliases. The result is
/// null if there is no such argument.
const clang::Expr *findBoundsArgument(const clang::Expr &call, const LaunchBounds &bounds,
                                      const TemplateMentions &mentions,
                                      const clang::ASTContext &ast);

} // namespace cuspill
