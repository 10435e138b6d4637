// Replaces calls such as `sinf` with their fast, less accurate intrinsics, such as `__sinf`.
#include "rewrite/Rules.h"

#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>

namespace cuspill {
namespace {

/// The edit that makes the call an intrinsic, if it calls a float routine that has one.
std::optional<Fix::Edit> intrinsicEdit(const clang::CallExpr &call, const SourceEditor &editor) {
  const clang::FunctionDecl *callee = call.getDirectCallee();
  if (callee == nullptr || userDefinedCallee(call, editor) != nullptr)
    return std::nullopt;
  StringRef name = callee->getIdentifier() ? callee->getName() : "";
  name.consume_back("f");
  if (!call.getType()->isSpecificBuiltinType(clang::BuiltinType::Float) ||
      !llvm::is_contained({"sin", "cos", "tan", "exp", "exp10", "log", "log2", "log10", "pow"},
                          name))
    return std::nullopt;
  return editor.replace(call.getCallee()->getSourceRange(), formatted("__{0}f", name));
}

} // namespace

std::optional<Rewrite> proposeFastIntrinsics(const KernelSite &site, const SourceEditor &editor) {
  std::vector<Fix::Edit> edits;
  Strings names;
  const auto visit = [&](StatementPath path) {
    const auto *call = llvm::dyn_cast<clang::CallExpr>(path.back());
    const auto edit = call ? intrinsicEdit(*call, editor) : std::nullopt;
    if (!edit)
      return;
    edits.push_back(*edit);
    if (!llvm::is_contained(names, edit->text))
      names.push_back(edit->text);
  };
  // The intrinsics do not exist on the host, so a __host__ __device__ function cannot call them.
  for (const clang::FunctionDecl *function : site.functions)
    if (!function->hasAttr<clang::CUDAHostAttr>())
      forEachStatement(function->getBody(), visit);
  return Rewrite{.kind = Rewrite::Kind::FastIntrinsics,
                 .fix = {"Use " + listed(names), withoutDuplicates(std::move(edits))},
                 .effect = Effect::ChangesNumerics};
}

} // namespace cuspill
