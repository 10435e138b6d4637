// Follows a kernel's instantiation back through host code to the calls that lead to it. Start at
// HostCallers::callsTo().
#pragma once

#include "frontend/References.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace clang {
class ASTContext;
} // namespace clang

namespace cuspill {

struct HostCall {
  /// A function, or a variable whose initialiser has the call.
  const clang::Decl *caller = nullptr;
  const clang::Expr *site = nullptr;
};

class HostCallers {
public:
  /// It reads all code outside the system's headers, and all that this code refers to.
  HostCallers(clang::ASTContext &ast, References &references);

  /// The first call on each path up from the declaration at which `stops` holds, nearest first.
  std::vector<HostCall> callsTo(const clang::Decl &declaration,
                                llvm::function_ref<bool(const HostCall &)> stops) const;

private:
  llvm::DenseMap<const clang::Decl *, std::vector<HostCall>> callers;
};

} // namespace cuspill
