#include "frontend/BoundsArgument.h"

#include "frontend/Authorship.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>

namespace cuspill {
namespace {

class ArgumentFinder : public clang::ConstDynamicRecursiveASTVisitor {
public:
  ArgumentFinder(const LaunchBounds &bounds, const TemplateMentions &mentions,
                 const clang::ASTContext &ast)
      : bounds(bounds), mentions(mentions), ast(ast) {}

  bool TraverseLambdaExpr(const clang::LambdaExpr * /*lambda*/) override { return true; }

  bool VisitDeclRefExpr(const clang::DeclRefExpr *name) override {
    consider(name->template_arguments());
    const auto *variable = llvm::dyn_cast<clang::VarDecl>(name->getDecl());
    if (variable != nullptr && !variable->getType()->isScalarType() &&
        followed.insert(variable).second)
      TraverseDecl(variable);
    return true;
  }

  bool VisitMemberExpr(const clang::MemberExpr *member) override {
    consider(member->template_arguments());
    return true;
  }

  bool VisitTypedefTypeLoc(clang::TypedefTypeLoc alias) override {
    if (followed.insert(alias.getDecl()).second)
      TraverseDecl(alias.getDecl());
    return true;
  }

  bool VisitTemplateSpecializationTypeLoc(clang::TemplateSpecializationTypeLoc type) override {
    const clang::CXXRecordDecl *record = type.getType()->getAsCXXRecordDecl();
    std::vector<clang::TemplateArgumentLoc> arguments;
    for (unsigned at = 0; at < type.getNumArgs(); ++at)
      arguments.push_back(type.getArgLoc(at));
    if (record != nullptr)
      consider(arguments, mentions.declarations.contains(record->getCanonicalDecl()));
    return true;
  }

  const clang::Expr *found = nullptr;

private:
  /// A policy may reach the kernel only as its numbers, so it need not be `mentioned`.
  void consider(llvm::ArrayRef<clang::TemplateArgumentLoc> arguments, bool mentioned = true) {
    const clang::Expr *threads =
        argumentOf(arguments, bounds.maxRegisters != 0 ? bounds.maxRegisters : bounds.maxThreads);
    const clang::Expr *blocks =
        bounds.minBlocks > 1 ? argumentOf(arguments, bounds.minBlocks) : nullptr;
    const std::tuple likeness(threads != nullptr, blocks != nullptr, mentioned);
    if ((threads == nullptr && (blocks == nullptr || !mentioned)) || likeness <= best)
      return;
    best = likeness;
    found = threads ? threads : blocks;
  }

  /// An argument that only passes on a parameter is not where the value is chosen.
  const clang::Expr *argumentOf(llvm::ArrayRef<clang::TemplateArgumentLoc> arguments,
                                unsigned value) const {
    for (const clang::TemplateArgumentLoc &argument : arguments) {
      if (argument.getArgument().getKind() != clang::TemplateArgument::Expression)
        continue;
      const clang::Expr *written = argument.getSourceExpression();
      clang::Expr::EvalResult result;
      if (!written->isValueDependent() && !passesOn(written) &&
          written->EvaluateAsInt(result, ast) && result.Val.getInt() == value)
        return written;
    }
    return nullptr;
  }

  static bool passesOn(const clang::Expr *argument) {
    return llvm::isa<clang::SubstNonTypeTemplateParmExpr>(argument->IgnoreImplicit());
  }

  const LaunchBounds &bounds;
  const TemplateMentions &mentions;
  const clang::ASTContext &ast;
  llvm::DenseSet<const clang::Decl *> followed;
  std::tuple<bool, bool, bool> best;
};

} // namespace

bool hasDependentBounds(const clang::FunctionDecl &kernel) {
  const auto isDependent = [](const clang::Expr *value) {
    return value != nullptr && value->isValueDependent();
  };
  const clang::FunctionDecl &written = writtenFormOf(kernel);
  const auto *bounds = written.getAttr<clang::CUDALaunchBoundsAttr>();
  return (bounds != nullptr &&
          (isDependent(bounds->getMaxThreads()) || isDependent(bounds->getMinBlocks()))) ||
         llvm::any_of(written.specific_attrs<clang::AnnotateAttr>(), [&](const auto *attribute) {
           return llvm::any_of(attribute->args(), isDependent) ||
                  llvm::any_of(attribute->delayedArgs(), isDependent);
         });
}

const clang::Expr *findBoundsArgument(const clang::Expr &call, const LaunchBounds &bounds,
                                      const TemplateMentions &mentions,
                                      const clang::ASTContext &ast) {
  ArgumentFinder finder(bounds, mentions, ast);
  finder.TraverseStmt(&call);
  return finder.found;
}

} // namespace cuspill
