// Makes the 64-bit local variables that are used as indices 32 bits wide.
#include "rewrite/Rules.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/TypeLoc.h>
#include <llvm/ADT/SetVector.h>

namespace cuspill {
namespace {

using llvm::dyn_cast;
using llvm::isa;

bool isWideInteger(const clang::VarDecl &variable) {
  return !variable.isConstexpr() && variable.getType()->isIntegerType() &&
         variable.getASTContext().getTypeSize(variable.getType()) == 64;
}

const char *narrowTypeOf(const clang::VarDecl &variable) {
  return variable.getType()->isSignedIntegerType() ? "int" : "unsigned";
}

bool isReadForDivision(StatementPath path) {
  return path.size() > 1 && isa<clang::ImplicitCastExpr>(path[path.size() - 2]) &&
         llvm::any_of(path, [](const clang::Stmt *around) {
           const auto *operation = dyn_cast<clang::BinaryOperator>(around);
           return operation != nullptr && (operation->getOpcode() == clang::BO_Div ||
                                           operation->getOpcode() == clang::BO_Rem);
         });
}

struct WideIndices {
  /// The 64-bit locals that are used in an address, and those that they are computed from.
  llvm::SetVector<const clang::VarDecl *> variables;
  /// A parameter keeps its type, and is cast where it would keep a division 64 bits wide.
  std::vector<Fix::Edit> parameterCasts;
};

void collectIndices(const clang::Stmt *index, const SourceEditor &editor, WideIndices &found) {
  forEachStatement(index, [&](StatementPath path) {
    const auto *reference = dyn_cast<clang::DeclRefExpr>(path.back());
    const auto *variable = reference ? dyn_cast<clang::VarDecl>(reference->getDecl()) : nullptr;
    if (variable == nullptr || !isWideInteger(*variable))
      return;
    if (variable->isLocalVarDecl() && found.variables.insert(variable))
      collectIndices(variable->getInit(), editor, found);
    if (isa<clang::ParmVarDecl>(variable) && isReadForDivision(path))
      if (const auto edit =
              editor.replace(reference->getSourceRange(),
                             formatted("{0}({1})", narrowTypeOf(*variable), variable->getName())))
        found.parameterCasts.push_back(*edit);
  });
}

} // namespace

std::optional<Rewrite> proposeNarrowIndices(const KernelSite &site, const SourceEditor &editor) {
  WideIndices indices;
  for (const clang::FunctionDecl *function : site.functions)
    forEachStatement(function->getBody(), [&](StatementPath path) {
      if (const auto *element = dyn_cast<clang::ArraySubscriptExpr>(path.back()))
        collectIndices(element->getIdx(), editor, indices);
      else if (const auto *sum = dyn_cast<clang::BinaryOperator>(path.back());
               sum && sum->getType()->isPointerType())
        collectIndices(sum, editor, indices);
    });

  std::vector<Fix::Edit> edits = std::move(indices.parameterCasts);
  Strings names;
  for (const clang::VarDecl *variable : indices.variables) {
    const clang::SourceRange type =
        variable->getTypeSourceInfo()->getTypeLoc().getUnqualifiedLoc().getSourceRange();
    const auto edit = editor.replace(type, narrowTypeOf(*variable));
    if (edit && !variable->getType()->getAs<clang::SubstTemplateTypeParmType>() &&
        !StringRef(editor.textOf(type).value_or("")).contains("const")) {
      edits.push_back(*edit);
      names.push_back(variable->getNameAsString());
    }
  }
  if (names.empty())
    return std::nullopt;
  const std::string title = formatted(
      "Make {0} 32 bits wide", names.size() == 1 ? formatted("the index '{0}'", names.front())
                                                 : formatted("{0} indices", names.size()));
  return Rewrite{.kind = Rewrite::Kind::NarrowIndices,
                 .fix = {title, withoutDuplicates(std::move(edits))},
                 .effect = Effect::NeedsPromise,
                 .promises = {{Promise::Kind::IndexRange, "no index or extent overflows 32 bits"}}};
}

} // namespace cuspill
