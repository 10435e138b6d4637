#include "rewrite/FindRewrites.h"

#include "rewrite/Rules.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Expr.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

#include <variant>

namespace cuspill {
namespace {

template <class Site>
using RuleFor = std::optional<Rewrite> (*)(const Site &, const SourceEditor &);
using Rule = std::variant<RuleFor<LoopSite>, RuleFor<CallSite>, RuleFor<IndexedArray>,
                          RuleFor<ArraysSite>, RuleFor<KernelSite>>;

/// Rewrites are listed by site, and at one site in this order. That order breaks the ties when
/// `suggest` ranks them.
constexpr Rule rules[] = {
    proposeNoUnroll,     proposeUnrollByTwo,   proposeUnrollByFour,   proposeUnrollFully,
    proposeInline,       proposeOutOfLine,     proposeSelects,        proposeConstantBound,
    proposeJointSelects, proposeFloatLiterals, proposeFastIntrinsics, proposeNarrowIndices,
    proposeRestrict,
};

/// The integer arguments of an instantiation, as a condition on the template's parameters.
std::string instantiationCondition(const clang::FunctionDecl &kernel,
                                   const clang::FunctionDecl &written) {
  const clang::FunctionTemplateDecl *primary = written.getDescribedFunctionTemplate();
  if (primary == nullptr || kernel.getTemplateSpecializationArgs() == nullptr)
    return "";
  Strings parts;
  for (const auto [parameter, argument] : llvm::zip(
           *primary->getTemplateParameters(), kernel.getTemplateSpecializationArgs()->asArray()))
    if (argument.getKind() == clang::TemplateArgument::Integral && !parameter->getName().empty())
      parts.push_back(
          formatted(argument.getIntegralType()->isEnumeralType() ? "int({0}) == {1}" : "{0} == {1}",
                    parameter->getName(), llvm::toString(argument.getAsIntegral(), 10)));
  return llvm::join(parts, " && ");
}

class RewriteFinder {
public:
  explicit RewriteFinder(const SourceEditor &editor) : editor(editor) {}

  std::vector<Rewrite> run(const clang::FunctionDecl &kernel, const clang::FunctionDecl &written) {
    functions.insert(&kernel);
    // NOLINTNEXTLINE(modernize-loop-convert): the loop appends to the list
    for (size_t at = 0; at < functions.size(); ++at) {
      forEachStatement(functions[at]->getBody(), [&](StatementPath path) {
        if (llvm::isa<clang::ForStmt, clang::WhileStmt>(path.back()))
          visitLoop(*functions[at], path);
        else if (const auto *call = llvm::dyn_cast<clang::CallExpr>(path.back()))
          visitCall(*call, path);
      });
      const std::vector<IndexedArray> arrays =
          findIndexedArrays(*functions[at], Subscripts::RunTime);
      for (const IndexedArray &array : arrays)
        applyRules(array);
      applyRules(ArraysSite{arrays});
    }
    applyRules(KernelSite{written, functions.getArrayRef()});
    return std::move(found);
  }

private:
  void visitLoop(const clang::FunctionDecl &function, StatementPath path) {
    const clang::Stmt &loop = *path.back();
    LoopSite site{.function = function,
                  .loop = loop,
                  .pragma = unrollPragmaOf(path),
                  .name = formatted("the loop at line {0}", editor.at(loop.getBeginLoc()).line)};
    if (site.pragma.isValid())
      site.unrollFactor =
          editor.lineOf(site.pragma).split("unroll").second.split("//").first.trim();
    applyRules(site);
  }

  void visitCall(const clang::CallExpr &call, StatementPath path) {
    const clang::FunctionDecl *callee = userDefinedCallee(call, editor);
    if (callee == nullptr)
      return;
    functions.insert(callee);
    if (!llvm::isa<clang::CXXMethodDecl>(callee) || callee->getIdentifier() != nullptr)
      applyRules(CallSite{call, *callee,
                          llvm::any_of(path, llvm::IsaPred<clang::IfStmt, clang::SwitchStmt>)});
  }

  template <class Site> void applyRules(const Site &site) {
    for (const Rule &rule : rules)
      if (const auto *propose = std::get_if<RuleFor<Site>>(&rule))
        add((*propose)(site, editor));
  }

  void add(std::optional<Rewrite> rewrite) {
    if (rewrite && !rewrite->fix.edits.empty() && !llvm::is_contained(found, *rewrite))
      found.push_back(std::move(*rewrite));
  }

  const SourceEditor &editor;
  llvm::SetVector<const clang::FunctionDecl *> functions;
  std::vector<Rewrite> found;
};

} // namespace

const clang::FunctionDecl *userDefinedCallee(const clang::CallExpr &call,
                                             const SourceEditor &editor) {
  const clang::FunctionDecl *callee = call.getDirectCallee();
  return callee != nullptr && callee->hasBody(callee) && editor.at(callee->getLocation()).known()
             ? callee
             : nullptr;
}

Rewrites findRewrites(const clang::FunctionDecl &kernel, const SourceEditor &editor) {
  const clang::FunctionDecl *pattern = kernel.getTemplateInstantiationPattern();
  const clang::FunctionDecl &written = pattern ? *pattern : kernel;
  const auto body = editor.after(kernel.getBody()->getBeginLoc(), "");
  return {.inCode = RewriteFinder(editor).run(kernel, written),
          .name = written.getQualifier() ? Location{} : editor.at(written.getLocation()),
          .body = body ? body->location : Location{},
          .instance = instantiationCondition(kernel, written)};
}

} // namespace cuspill
