#include "rewrite/FindReadings.h"

#include "launches/LaunchGraph.h"
#include "rewrite/Fixes.h"
#include "rewrite/Rules.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

namespace cuspill {
namespace {

bool isSubscript(const clang::Stmt &code) {
  const auto *overloaded = llvm::dyn_cast<clang::CXXOperatorCallExpr>(&code);
  return llvm::isa<clang::ArraySubscriptExpr>(code) ||
         (overloaded != nullptr && overloaded->getOperator() == clang::OO_Subscript);
}

class Reader : public clang::ConstDynamicRecursiveASTVisitor {
public:
  explicit Reader(const SourceEditor &editor) : editor(editor) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseStmt(const clang::Stmt * /*code*/) override { return true; }

  bool VisitFunctionDecl(const clang::FunctionDecl *function) override {
    if (function->doesThisDeclarationHaveABody() && !function->isDependentContext() &&
        !editor.sources.isInSystemHeader(function->getLocation()) && seen.insert(function).second)
      read(*function);
    return true;
  }

  Readings readings;

private:
  void read(const clang::FunctionDecl &function) {
    for (unsigned index = 0; isKernel(&function) && index < function.getNumParams(); ++index)
      add(readingOfParameter(function, index, editor));
    llvm::DenseSet<const clang::Stmt *> local;
    for (const IndexedArray &array : findIndexedArrays(function, Subscripts::All))
      for (const ArrayAccess &access : array.accesses) {
        local.insert(access.indexed);
        if (!access.place(editor).known())
          continue;
        add(readingForSelects(array, access, editor));
        add(readingForConstantBound(array, access, editor));
      }
    forEachStatement(function.getBody(), [&](StatementPath path) {
      if (isSubscript(*path.back()) && !local.contains(path.back()))
        add({{Premise::Kind::NoLocalArray, editor.at(path.back()->getEndLoc())}});
      for (const clang::Stmt *child : path.back()->children())
        readFunctionsIn(child);
    });
  }

  /// A lambda, and a local class, has functions of its own.
  void readFunctionsIn(const clang::Stmt *code) {
    if (const auto *lambda = llvm::dyn_cast_or_null<clang::LambdaExpr>(code))
      for (const clang::FunctionDecl *call : callOperatorsOf(*lambda->getLambdaClass()))
        VisitFunctionDecl(call);
    else if (const auto *declarations = llvm::dyn_cast_or_null<clang::DeclStmt>(code))
      for (const clang::Decl *declaration : declarations->decls())
        if (llvm::isa<clang::CXXRecordDecl>(declaration))
          TraverseDecl(declaration);
  }

  void add(Reading reading) {
    if (reading.premise.place.known())
      readings.push_back(std::move(reading));
  }

  const SourceEditor &editor;
  llvm::DenseSet<const clang::FunctionDecl *> seen;
};

} // namespace

Readings findReadings(const SourceEditor &editor) {
  Reader reader(editor);
  reader.TraverseDecl(editor.ast.getTranslationUnitDecl());
  Readings readings = std::move(reader.readings);
  std::ranges::sort(readings, {}, [](const Reading &reading) {
    const Premise &premise = reading.premise;
    return std::tie(premise.place, premise.kind, premise.form, reading.promise.text);
  });
  readings.erase(llvm::unique(readings), readings.end());
  return readings;
}

} // namespace cuspill
