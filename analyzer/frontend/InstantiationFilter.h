// Records through which function templates each kernel is instantiated, and lets a later parse
// leave out those that lead only to kernels which an edit has not touched.
#pragma once

#include "frontend/Instantiation.h"

#include <clang/AST/Mangle.h>
#include <clang/Sema/SemaConsumer.h>

#include <set>

namespace cuspill {

class InstantiationFilter : public clang::SemaConsumer {
public:
  void InitializeSema(clang::Sema &started) override { sema = &started; }
  void HandleCXXImplicitFunctionInstantiation(clang::FunctionDecl *function) override;

  /// These get no body from now on, so what only they would instantiate is missing too.
  void skip(const Instantiations &instantiations);
  bool hasSkipped() const { return skippedAny; }

  /// The kernel, and the specialisations that Clang was in when it first met it. It is empty for a
  /// kernel that is not instantiated implicitly.
  Instantiations chainOf(const clang::FunctionDecl &kernel);

private:
  Instantiation identify(const clang::FunctionDecl &function);

  clang::Sema *sema = nullptr;
  std::unique_ptr<clang::ASTNameGenerator> mangler;
  llvm::DenseMap<const clang::FunctionDecl *, uint64_t> hashes;
  llvm::DenseMap<const clang::FunctionDecl *, std::vector<const clang::FunctionDecl *>> chains;
  std::set<Instantiation> skipped;
  bool skippedAny = false;
};

} // namespace cuspill
