// Lets code generation go on after errors that lie outside the kernels' code.
#pragma once

#include "frontend/ErrorCollector.h"

#include <clang/AST/ASTConsumer.h>

namespace cuspill {

/// Clang's code generator ignores everything after an error. This consumer must come before it. At
/// the end of the file, if no kernel reaches code with an error, it clears the error state and
/// hands the generator what the kernels reach.
class ErrorRecovery : public clang::ASTConsumer {
public:
  ErrorRecovery(clang::ASTConsumer &generator, const ErrorCollector &errors)
      : generator(generator), errors(errors) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override;
  void HandleTranslationUnit(clang::ASTContext &ast) override;

private:
  clang::ASTConsumer &generator;
  const ErrorCollector &errors;
  /// Clang passes each instantiation of a function as one, too.
  std::vector<clang::Decl *> topLevel;
};

} // namespace cuspill
