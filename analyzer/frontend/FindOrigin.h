// Finds each kernel's origin in the author's code. Start at OriginFinder::of().
#pragma once

#include "frontend/FindCallable.h"
#include "frontend/HostCallers.h"
#include "model/KernelLaunch.h"

namespace cuspill {

class OriginFinder {
public:
  OriginFinder(clang::ASTContext &ast, const PathContext &paths);

  KernelOrigin of(const clang::FunctionDecl &kernel, const LaunchBounds &bounds);

private:
  const HostCallers &callers();
  /// The calls that hand the callable to a template, from code that is not instantiated with it.
  std::vector<HostCall> callsPassing(const FoundCallable &callable,
                                     const clang::FunctionDecl &kernel);
  Callable describe(const FoundCallable &callable, llvm::ArrayRef<HostCall> calls) const;
  Location boundsArgumentOf(const clang::FunctionDecl &kernel, const LaunchBounds &bounds,
                            const TemplateMentions &mentions);
  /// The first in the source.
  Location firstOf(llvm::ArrayRef<HostCall> calls) const;

  clang::ASTContext &ast;
  Authorship authorship;
  References references;
  /// Most files never need them.
  std::optional<HostCallers> hostCallers;
};

} // namespace cuspill
