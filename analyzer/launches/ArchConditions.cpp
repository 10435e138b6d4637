#include "launches/ArchConditions.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/TypeLoc.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>

namespace cuspill {

using clang::SourceLocation;
using llvm::StringRef;

namespace {

/// Calls the function on each identifier and each "<<<" of the text, outside comments and strings.
void forEachWord(StringRef text, llvm::function_ref<void(StringRef)> function) {
  const std::string terminated = text.str();
  clang::LangOptions language;
  language.CUDA = language.CPlusPlus = language.LineComment = true;
  clang::Lexer lexer({}, language, terminated.data(), terminated.data(),
                     terminated.data() + terminated.size());
  for (clang::Token token; lexer.LexFromRawLexer(token), token.isNot(clang::tok::eof);)
    if (token.is(clang::tok::raw_identifier))
      function(token.getRawIdentifier());
    else if (token.is(clang::tok::lesslessless))
      function("<<<");
}

/// The text up to the first line break that no backslash continues.
StringRef logicalLine(StringRef text) {
  size_t end = text.find('\n');
  while (end != StringRef::npos && text.take_front(end).rtrim('\r').ends_with("\\"))
    end = text.find('\n', end + 1);
  return text.take_front(end);
}

/// Whether the macro tells of the host compiler's version or options, which Clang does not share.
bool isHostCompilersOwn(StringRef macro, StringRef condition) {
  if (macro.starts_with("__GNUC_"))
    return condition.find_first_of("<>=") != StringRef::npos;
  return llvm::any_of(std::array{"_OPENMP", "_OPENACC", "__AVX", "__SSE", "__FMA", "__BMI",
                                 "__ARM_", "__OPTIMIZE", "__FAST_MATH"},
                      [&](StringRef prefix) { return macro.starts_with(prefix); });
}

} // namespace

class ArchConditions::Watcher : public clang::PPCallbacks {
public:
  Watcher(ArchConditions &conditions, clang::Preprocessor &preprocessor)
      : conditions(conditions), preprocessor(preprocessor),
        sources(preprocessor.getSourceManager()) {
    add("__NVCC__");
    if (preprocessor.getLangOpts().CUDAIsDevice)
      for (const char *name :
           {"__CUDA_ARCH__", "__CUDA_ARCH_SPECIFIC__", "__CUDA_ARCH_FAMILY_SPECIFIC__",
            "__CUDA_ARCH_FEAT_SM90_ALL", "NV_IF_TARGET", "NV_IF_ELSE_TARGET", "NV_DISPATCH_TARGET"})
        add(name);
  }

  /// Clang's wrapper sets __CUDA_ARCH__ as it likes while it includes the toolkit's headers.
  void FileChanged(SourceLocation /*place*/, FileChangeReason reason,
                   clang::SrcMgr::CharacteristicKind /*kind*/, clang::FileID left) override {
    started |= reason == ExitFile && left == preprocessor.getPredefinesFileID();
  }

  void If(SourceLocation directive, clang::SourceRange, ConditionValueKind) override {
    noteCondition(directive, directive);
  }
  void Elif(SourceLocation directive, clang::SourceRange, ConditionValueKind value,
            SourceLocation opening) override {
    if (value != CVK_NotEvaluated)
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
    if (!open.erase(opening))
      return;
    conditions.regions[sources.getFileID(opening)].emplace_back(sources.getFileOffset(opening),
                                                                sources.getFileOffset(directive));
    lastEnd = directive;
  }

  /// This comes after Endif() if the skipped branch was the last.
  void SourceRangeSkipped(clang::SourceRange range, SourceLocation end) override {
    if (end != lastEnd && !isUnderCondition(range.getBegin()))
      return;
    const auto [file, from] = sources.getDecomposedLoc(range.getBegin());
    const unsigned to = sources.getFileOffset(range.getEnd());
    conditions.skipped[file].emplace_back(from, to);
    const bool inProject = !sources.isInSystemHeader(range.getBegin());
    bool defines = false;
    forEachWord(sources.getBufferData(file).slice(from, to), [&](StringRef word) {
      if (std::exchange(defines, word == "define" || word == "undef"))
        add(word);
      if (inProject)
        conditions.skippedInProject.insert(word);
    });
  }

  void MacroDefined(const clang::Token &name, const clang::MacroDirective *) override {
    if (isUnderCondition(name.getLocation()))
      dependent.insert(name.getIdentifierInfo());
  }
  void MacroUndefined(const clang::Token &name, const clang::MacroDefinition &,
                      const clang::MacroDirective *) override {
    if (isUnderCondition(name.getLocation()))
      dependent.insert(name.getIdentifierInfo());
  }

  void MacroExpands(const clang::Token &name, const clang::MacroDefinition &,
                    clang::SourceRange range, const clang::MacroArgs *) override {
    if (!started || !open.empty() || !dependent.contains(name.getIdentifierInfo()))
      return;
    const clang::CharSourceRange written = sources.getExpansionRange(range);
    const auto [file, from] = sources.getDecomposedLoc(written.getBegin());
    conditions.regions[file].emplace_back(from, sources.getFileOffset(written.getEnd()));
  }

private:
  void add(StringRef macro) { dependent.insert(preprocessor.getIdentifierInfo(macro)); }

  /// A system header that happens to be first included under a condition, such as <assert.h>, is
  /// the same for both sides.
  bool isUnderCondition(SourceLocation place) const {
    return llvm::any_of(open, [&](SourceLocation opening) {
      return !sources.isInSystemHeader(place) || sources.isWrittenInSameFile(opening, place);
    });
  }

  bool depends(const clang::IdentifierInfo *macro,
               llvm::SmallPtrSetImpl<const clang::IdentifierInfo *> &seen) const {
    if (macro == nullptr || !seen.insert(macro).second)
      return false;
    const clang::MacroInfo *definition = preprocessor.getMacroInfo(macro);
    return dependent.contains(macro) ||
           (definition != nullptr && llvm::any_of(definition->tokens(), [&](const clang::Token &t) {
              return depends(t.getIdentifierInfo(), seen);
            }));
  }

  void noteCondition(SourceLocation directive, SourceLocation opening) {
    if (!started)
      return;
    const auto [file, offset] = sources.getDecomposedLoc(directive);
    llvm::SmallPtrSet<const clang::IdentifierInfo *, 16> seen;
    const StringRef line = logicalLine(sources.getBufferData(file).substr(offset));
    forEachWord(line, [&](StringRef word) {
      if (depends(preprocessor.getIdentifierInfo(word), seen) ||
          (isHostCompilersOwn(word, line) && !sources.isInSystemHeader(directive)))
        open.insert(opening);
    });
  }

  ArchConditions &conditions;
  clang::Preprocessor &preprocessor;
  const clang::SourceManager &sources;
  /// The macros whose definition, or whether they have one, differs for the host compiler.
  llvm::DenseSet<const clang::IdentifierInfo *> dependent;
  llvm::DenseSet<SourceLocation> open;
  SourceLocation lastEnd;
  bool started = false;
};

/// A traversal stops, and so returns false, at the first thing that is affected.
class ArchConditions::Finder : public clang::ConstDynamicRecursiveASTVisitor {
public:
  explicit Finder(const ArchConditions &conditions) : conditions(conditions) {}

  bool VisitStmt(const clang::Stmt *statement) override {
    return !conditions.contains(statement->getBeginLoc());
  }
  bool VisitDeclRefExpr(const clang::DeclRefExpr *use) override { return isSafe(use->getDecl()); }
  bool VisitMemberExpr(const clang::MemberExpr *use) override {
    return isSafe(use->getMemberDecl());
  }
  bool VisitTypedefTypeLoc(clang::TypedefTypeLoc use) override { return isSafe(use.getDecl()); }
  bool VisitRecordTypeLoc(clang::RecordTypeLoc use) override { return isSafe(use.getDecl()); }

private:
  bool isSafe(const clang::Decl *declaration) {
    if (const auto [known, isNew] = conditions.affected.try_emplace(declaration); !isNew)
      return !known->second;
    const bool safe =
        !conditions.contains(declaration->getLocation()) && partsAreSafe(*declaration);
    conditions.affected[declaration] = !safe;
    return safe;
  }

  bool partsAreSafe(const clang::Decl &declaration) {
    if (const auto *variable = llvm::dyn_cast<clang::VarDecl>(&declaration))
      return TraverseStmt(variable->getAnyInitializer());
    if (const auto *enumerator = llvm::dyn_cast<clang::EnumConstantDecl>(&declaration))
      return TraverseStmt(enumerator->getInitExpr());
    if (const auto *record = llvm::dyn_cast<clang::RecordDecl>(&declaration))
      return llvm::all_of(record->fields(),
                          [&](const clang::Decl *field) { return isSafe(field); });
    if (llvm::isa<clang::TypedefNameDecl, clang::FieldDecl>(declaration))
      return TraverseDecl(&declaration);
    const clang::FunctionDecl *function = declaration.getAsFunction();
    return function == nullptr || !function->isConstexpr() || TraverseStmt(function->getBody());
  }

  const ArchConditions &conditions;
};

void ArchConditions::watch(clang::Preprocessor &preprocessor) {
  sources = &preprocessor.getSourceManager();
  preprocessor.addPPCallbacks(std::make_unique<Watcher>(*this, preprocessor));
}

bool ArchConditions::contains(SourceLocation place) const {
  if (regions.empty() || place.isInvalid())
    return false;
  const auto [file, offset] = sources->getDecomposedExpansionLoc(place);
  const auto inFile = regions.find(file);
  return inFile != regions.end() && llvm::any_of(inFile->second, [&](const auto &region) {
           return region.first <= offset && offset <= region.second;
         });
}

bool ArchConditions::affect(const clang::Stmt *statement) const {
  return !regions.empty() && !Finder(*this).TraverseStmt(statement);
}

bool ArchConditions::affectArguments(const clang::Expr &callee) const {
  if (regions.empty())
    return false;
  Finder finder(*this);
  const auto affects = [&](const auto *name) {
    return name != nullptr &&
           (!finder.TraverseNestedNameSpecifierLoc(name->getQualifierLoc()) ||
            llvm::any_of(name->template_arguments(), [&](const clang::TemplateArgumentLoc &given) {
              return !finder.TraverseTemplateArgumentLoc(given);
            }));
  };
  return affects(llvm::dyn_cast<clang::DeclRefExpr>(callee.IgnoreParenImpCasts())) ||
         affects(llvm::dyn_cast<clang::MemberExpr>(callee.IgnoreParenImpCasts()));
}

llvm::StringSet<> ArchConditions::wordsSkipped(SourceLocation from, SourceLocation to) const {
  llvm::StringSet<> words;
  if (skipped.empty() || from.isInvalid() || to.isInvalid())
    return words;
  const auto [file, first] = sources->getDecomposedExpansionLoc(from);
  const auto [lastFile, last] = sources->getDecomposedExpansionLoc(to);
  if (const auto inFile = skipped.find(file); inFile != skipped.end() && file == lastFile)
    for (const auto &[begin, end] : inFile->second)
      if (first < begin && begin < last)
        forEachWord(sources->getBufferData(file).slice(begin, end),
                    [&](StringRef word) { words.insert(word); });
  return words;
}

} // namespace cuspill
