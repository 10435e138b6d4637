#include "frontend/ArchConditions.h"

#include <clang/AST/Expr.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>

namespace cuspill {

using clang::SourceLocation;

class ArchConditions::Watcher : public clang::PPCallbacks {
public:
  explicit Watcher(ArchConditions &conditions) : conditions(conditions) {}

  void If(SourceLocation directive, clang::SourceRange, ConditionValueKind) override {
    noteCondition(directive, directive);
  }
  void Elif(SourceLocation directive, clang::SourceRange, ConditionValueKind,
            SourceLocation opening) override {
    noteCondition(directive, opening);
  }
  void Ifdef(SourceLocation directive, const clang::Token &,
             const clang::MacroDefinition &) override {
    noteCondition(directive, directive);
  }
  void Ifndef(SourceLocation directive, const clang::Token &,
              const clang::MacroDefinition &) override {
    noteCondition(directive, directive);
  }
  void Endif(SourceLocation directive, SourceLocation opening) override {
    if (open.erase(opening))
      conditions.regions.emplace_back(opening, directive);
  }

private:
  void noteCondition(SourceLocation directive, SourceLocation opening) {
    const clang::SourceManager &sources = *conditions.sources;
    if (sources.isInSystemHeader(directive))
      return;
    const auto [file, offset] = sources.getDecomposedLoc(directive);
    if (sources.getBufferData(file).substr(offset).split('\n').first.contains("__CUDA_ARCH__"))
      open.insert(opening);
  }

  ArchConditions &conditions;
  llvm::DenseSet<SourceLocation> open;
};

void ArchConditions::watch(clang::Preprocessor &preprocessor) {
  sources = &preprocessor.getSourceManager();
  preprocessor.addPPCallbacks(std::make_unique<Watcher>(*this));
}

bool ArchConditions::affect(const clang::Stmt *statement) const {
  llvm::DenseSet<const clang::Stmt *> seen;
  return !regions.empty() && affect(statement, seen);
}

bool ArchConditions::affect(const clang::Stmt *statement,
                            llvm::DenseSet<const clang::Stmt *> &seen) const {
  if (statement == nullptr || !seen.insert(statement).second)
    return false;
  if (contains(statement->getBeginLoc()))
    return true;
  if (const auto *reference = llvm::dyn_cast<clang::DeclRefExpr>(statement)) {
    const clang::ValueDecl *declaration = reference->getDecl();
    const auto *variable = llvm::dyn_cast<clang::VarDecl>(declaration);
    const auto *enumerator = llvm::dyn_cast<clang::EnumConstantDecl>(declaration);
    return affect(variable ? variable->getAnyInitializer() : nullptr, seen) ||
           affect(enumerator ? enumerator->getInitExpr() : nullptr, seen) ||
           affect(declaration->getBody(), seen);
  }
  return llvm::any_of(statement->children(),
                      [&](const clang::Stmt *part) { return affect(part, seen); });
}

bool ArchConditions::contains(SourceLocation place) const {
  if (place.isMacroID())
    return contains(sources->getImmediateSpellingLoc(place)) ||
           contains(sources->getImmediateExpansionRange(place).getBegin());
  return llvm::any_of(regions,
                      [&](clang::SourceRange region) { return region.fullyContains(place); });
}

} // namespace cuspill
