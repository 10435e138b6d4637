#include "frontend/HostCallers.h"
#include "launches/LaunchGraph.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>

namespace cuspill {
namespace {

class DefinitionFinder : public clang::DynamicRecursiveASTVisitor {
public:
  explicit DefinitionFinder(const clang::SourceManager &sources) : sources(sources) {
    ShouldVisitTemplateInstantiations = true;
    ShouldWalkTypesOfTypeLocs = false;
  }

  bool TraverseDecl(clang::Decl *declaration) override {
    if (declaration == nullptr || sources.isInSystemHeader(declaration->getLocation()))
      return true;
    if (!llvm::isa<clang::FunctionDecl, clang::VarDecl>(declaration))
      return clang::DynamicRecursiveASTVisitor::TraverseDecl(declaration);
    if (!declaration->isTemplated())
      found.insert(definitionOf(*declaration));
    return true;
  }

  llvm::SetVector<const clang::Decl *> found;

private:
  const clang::SourceManager &sources;
};

} // namespace

HostCallers::HostCallers(clang::ASTContext &ast, References &references) {
  DefinitionFinder finder(ast.getSourceManager());
  finder.TraverseAST(ast);
  for (size_t at = 0; at < finder.found.size(); ++at) {
    const clang::Decl *caller = finder.found[at];
    if (!runsOnHost(*caller))
      continue;
    for (const auto &[target, site] : references.of(*caller).references)
      if (site != nullptr) {
        callers[target].push_back({caller, site});
        finder.found.insert(target);
      }
  }
}

std::vector<HostCall> HostCallers::callsTo(const clang::Decl &declaration,
                                           llvm::function_ref<bool(const HostCall &)> stops) const {
  std::vector<HostCall> found;
  llvm::SetVector<const clang::Decl *> reached;
  reached.insert(definitionOf(declaration));
  for (size_t at = 0; at < reached.size(); ++at)
    if (const auto calls = callers.find(reached[at]); calls != callers.end())
      for (const HostCall &call : calls->second) {
        if (stops(call))
          found.push_back(call);
        else
          reached.insert(call.caller);
      }
  return found;
}

} // namespace cuspill
