// For `*(float4 *)&tile[i]` nvcc trusts the alignment of float4, and makes one vector access. Clang
// takes the alignment that `tile` is declared with, and makes four.
#pragma once

#include <clang/AST/ASTConsumer.h>

namespace cuspill {

/// Hides the operand of each such cast from the code generator, which must come after it.
class CastAlignment : public clang::ASTConsumer {
public:
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override;
  void HandleInlineFunctionDefinition(clang::FunctionDecl *function) override;
};

} // namespace cuspill
