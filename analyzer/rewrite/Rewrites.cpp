#include "rewrite/Rewrites.h"

#include "rewrite/Fixes.h"
#include "rewrite/IndexRewrites.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/TypeLoc.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace cuspill {
namespace {

using llvm::dyn_cast;
using llvm::isa;
using Kind = Rewrite::Kind;

bool hasType(const clang::Expr &expression, clang::BuiltinType::Kind kind) {
  return expression.getType()->isSpecificBuiltinType(kind);
}

/// Whether floats are widened in the expression, and literals are its only doubles.
bool widensFloats(const clang::Stmt *expression) {
  bool widens = false;
  bool meant = false;
  forEachStatement(expression, [&](Ancestry path) {
    const auto *part = dyn_cast<clang::Expr>(path.back());
    if (part == nullptr || !hasType(*part, clang::BuiltinType::Double))
      return;
    const auto *cast = dyn_cast<clang::ImplicitCastExpr>(part);
    widens |= cast != nullptr && hasType(*cast->getSubExpr(), clang::BuiltinType::Float);
    meant |= part->isLValue() || isa<clang::ExplicitCastExpr>(part);
  });
  return widens && !meant;
}

bool isWideInteger(const clang::VarDecl &variable) {
  return !variable.isConstexpr() && variable.getType()->isIntegerType() &&
         variable.getASTContext().getTypeSize(variable.getType()) == 64;
}

const char *narrowTypeOf(const clang::VarDecl &variable) {
  return variable.getType()->isSignedIntegerType() ? "int" : "unsigned";
}

bool isReadForDivision(Ancestry path) {
  return path.size() > 1 && isa<clang::ImplicitCastExpr>(path[path.size() - 2]) &&
         llvm::any_of(path, [](const clang::Stmt *around) {
           const auto *operation = dyn_cast<clang::BinaryOperator>(around);
           return operation != nullptr && (operation->getOpcode() == clang::BO_Div ||
                                           operation->getOpcode() == clang::BO_Rem);
         });
}

/// The integer arguments of an instantiation, as a condition on the template's parameters.
std::string instanceOf(const clang::FunctionDecl &kernel, const clang::FunctionDecl &written) {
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

class Rewriter {
public:
  Rewriter(const clang::FunctionDecl &kernel, const PathContext &paths)
      : editor(kernel.getASTContext(), paths), paths(paths) {
    functions.insert(&kernel);
  }

  Rewrites run() {
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows
    for (size_t at = 0; at < functions.size(); ++at) {
      forEachStatement(functions[at]->getBody(), [&](Ancestry path) { visit(path); });
      for (Rewrite &rewrite : indexRewrites(*functions[at], editor))
        add(std::move(rewrite));
    }
    add({Kind::FloatLiterals,
         {"Write the literals beside floats as floats", literals.takeVector()},
         Effect::ChangesNumerics});
    add({Kind::FastIntrinsics,
         {"Use " + listed(intrinsicNames.getArrayRef()), intrinsics.takeVector()},
         Effect::ChangesNumerics});
    addNarrowIndices();
    const clang::FunctionDecl &kernel = *functions.front();
    const clang::FunctionDecl *pattern = kernel.getTemplateInstantiationPattern();
    const clang::FunctionDecl &written = pattern ? *pattern : kernel;
    addRestrict(written);
    const auto body = editor.after(kernel.getBody()->getBeginLoc(), "");
    return {std::move(found),
            written.getQualifier() ? Location{} : editor.at(written.getLocation()),
            body ? body->location : Location{}, instanceOf(kernel, written)};
  }

private:
  using Edits = llvm::SetVector<Fix::Edit, std::vector<Fix::Edit>, std::set<Fix::Edit>>;

  void add(Rewrite rewrite) {
    if (!rewrite.fix.edits.empty() && !llvm::is_contained(found, rewrite))
      found.push_back(std::move(rewrite));
  }

  void add(Kind kind, std::string title, const std::optional<Fix::Edit> &edit,
           clang::SourceRange about) {
    if (edit)
      add({.kind = kind,
           .fix = {std::move(title), {*edit}},
           .about = editor.at(about.getBegin()),
           .lastLine = editor.sources.getExpansionLineNumber(about.getEnd())});
  }

  void visit(Ancestry path) {
    const clang::Stmt *statement = path.back();
    if (isa<clang::ForStmt, clang::WhileStmt>(statement))
      visitLoop(path);
    else if (const auto *call = dyn_cast<clang::CallExpr>(statement);
             call && call->getDirectCallee())
      visitCall(*call, path);
    else if (const auto *literal = dyn_cast<clang::FloatingLiteral>(statement))
      visitLiteral(*literal, path);
    else if (const auto *element = dyn_cast<clang::ArraySubscriptExpr>(statement))
      noteIndex(element->getIdx());
    else if (const auto *sum = dyn_cast<clang::BinaryOperator>(statement);
             sum && sum->getType()->isPointerType())
      noteIndex(sum);
  }

  void visitLoop(Ancestry path) {
    const clang::Stmt &loop = *path.back();
    const clang::SourceLocation present = unrollPragmaOf(path);
    const StringRef factor =
        present.isValid() ? editor.lineOf(present).split("unroll").second.split("//").first.trim()
                          : "none";
    const std::string name = formatted("the loop at line {0}", editor.at(loop.getBeginLoc()).line);
    if (factor != "1")
      add(Kind::NoUnroll, "Do not unroll " + name, editor.pragma(loop, present, "unroll 1"),
          loop.getSourceRange());
    for (const StringRef times : {"2", "4"})
      if (factor != times && factor != "1" && present.isValid())
        add(Kind::UnrollLess, formatted("Unroll {0} {1} times", name, times),
            editor.pragma(loop, present, "unroll " + times.str()), loop.getSourceRange());
    if (!factor.empty())
      add(Kind::UnrollFully, formatted("Unroll {0} fully", name),
          editor.pragma(loop, present, "unroll"), loop.getSourceRange());
  }

  void visitCall(const clang::CallExpr &call, Ancestry path) {
    const clang::FunctionDecl *callee = call.getDirectCallee();
    if (callee->hasBody(callee) && editor.at(callee->getLocation()).known()) {
      functions.insert(callee);
      if (!isa<clang::CXXMethodDecl>(callee) || callee->getIdentifier() != nullptr)
        addInlining(*callee, call,
                    llvm::any_of(path, llvm::IsaPred<clang::IfStmt, clang::SwitchStmt>));
      return;
    }
    StringRef name = callee->getIdentifier() ? callee->getName() : "";
    name.consume_back("f");
    if (!hasType(call, clang::BuiltinType::Float) ||
        !llvm::is_contained({"sin", "cos", "tan", "exp", "exp10", "log", "log2", "log10", "pow"},
                            name))
      return;
    if (const auto edit =
            editor.replace(call.getCallee()->getSourceRange(), formatted("__{0}f", name));
        edit && !functionOf(path).hasAttr<clang::CUDAHostAttr>()) {
      intrinsics.insert(*edit);
      intrinsicNames.insert(edit->text);
    }
  }

  const clang::FunctionDecl &functionOf(Ancestry path) const {
    return **llvm::find_if(functions, [&](auto *each) { return each->getBody() == path.front(); });
  }

  void addInlining(const clang::FunctionDecl &callee, const clang::CallExpr &call,
                   bool conditional) {
    constexpr unsigned shortestCold = 4; // lines
    const std::string name = callee.getNameAsString();
    const clang::SourceLocation type = callee.getTypeSpecStartLoc();
    if (callee.hasAttr<clang::NoInlineAttr>()) {
      add({.kind = Kind::Inline,
           .fix = inliningFix(callee, paths),
           .about = editor.at(call.getBeginLoc())});
      return;
    }
    const auto *forced = callee.getAttr<clang::AlwaysInlineAttr>();
    if (forced == nullptr)
      add(Kind::Inline, formatted("Declare '{0}' __forceinline__", name),
          editor.before(type, callee.isInlineSpecified() ? "__attribute__((always_inline)) "
                                                         : "__forceinline__ "),
          call.getSourceRange());
    if (!conditional || editor.sources.getExpansionLineNumber(callee.getEndLoc()) <
                            editor.at(callee.getLocation()).line + shortestCold)
      return;
    const clang::SourceLocation keyword =
        forced ? editor.sources.getExpansionLoc(forced->getLocation()) : type;
    if (forced == nullptr || editor.textOf(keyword) == "__forceinline__")
      add(Kind::OutOfLine,
          formatted("Declare '{0}', which is called under a condition, __noinline__", name),
          forced ? editor.replace(keyword, "inline __noinline__")
                 : editor.before(type, "__noinline__ "),
          call.getSourceRange());
  }

  void visitLiteral(const clang::FloatingLiteral &literal, Ancestry path) {
    const auto *whole = llvm::find_if(path, llvm::IsaPred<clang::Expr>);
    if (hasType(literal, clang::BuiltinType::Double) && literal.getLocation().isFileID() &&
        widensFloats(*whole))
      if (const auto edit = editor.after(literal.getSourceRange(), "f"))
        literals.insert(*edit);
  }

  /// The 64-bit locals that go into an address, and those that they are computed from. A parameter
  /// keeps its type, and is cast where it would make a division wide.
  void noteIndex(const clang::Stmt *index) {
    forEachStatement(index, [&](Ancestry path) {
      const auto *reference = dyn_cast<clang::DeclRefExpr>(path.back());
      const auto *variable = reference ? dyn_cast<clang::VarDecl>(reference->getDecl()) : nullptr;
      if (variable == nullptr || !isWideInteger(*variable))
        return;
      if (variable->isLocalVarDecl() && wideIndices.insert(variable))
        noteIndex(variable->getInit());
      if (isa<clang::ParmVarDecl>(variable) && isReadForDivision(path))
        if (const auto edit =
                editor.replace(reference->getSourceRange(),
                               formatted("{0}({1})", narrowTypeOf(*variable), variable->getName())))
          narrowedOperands.insert(*edit);
    });
  }

  void addNarrowIndices() {
    Edits edits = narrowedOperands;
    Strings names;
    for (const clang::VarDecl *variable : wideIndices) {
      const clang::SourceRange type =
          variable->getTypeSourceInfo()->getTypeLoc().getUnqualifiedLoc().getSourceRange();
      const auto edit = editor.replace(type, narrowTypeOf(*variable));
      if (edit && !variable->getType()->getAs<clang::SubstTemplateTypeParmType>() &&
          !StringRef(editor.textOf(type).value_or("")).contains("const")) {
        edits.insert(*edit);
        names.push_back(variable->getNameAsString());
      }
    }
    if (names.empty())
      return;
    const std::string title = formatted(
        "Make {0} 32 bits wide", names.size() == 1 ? formatted("the index '{0}'", names.front())
                                                   : formatted("{0} indices", names.size()));
    add({Kind::NarrowIndices,
         {title, edits.takeVector()},
         Effect::NeedsPromise,
         {{Promise::Kind::IndexRange, "no index or extent overflows 32 bits"}}});
  }

  void addRestrict(const clang::FunctionDecl &kernel) {
    Fix fix{"Declare the kernel's pointers __restrict__"};
    for (const clang::ParmVarDecl *parameter : kernel.parameters())
      if (parameter->getOriginalType()->isPointerType() &&
          !parameter->getType().isRestrictQualified() &&
          !parameter->getType()->isFunctionPointerType() && !parameter->getName().empty())
        if (const auto edit = editor.before(parameter->getLocation(), "__restrict__ "))
          fix.edits.push_back(*edit);
    add({Kind::Restrict,
         std::move(fix),
         Effect::NeedsPromise,
         {{Promise::Kind::NoAliasing,
           "what the kernel writes through one pointer, it reaches through no other"}}});
  }

  SourceEditor editor;
  const PathContext &paths;
  llvm::SetVector<const clang::FunctionDecl *> functions;
  llvm::SetVector<const clang::VarDecl *> wideIndices;
  Edits narrowedOperands;
  Edits literals;
  Edits intrinsics;
  llvm::SetVector<std::string, Strings, std::set<std::string>> intrinsicNames;
  std::vector<Rewrite> found;
};

} // namespace

Rewrites rewritesOf(const clang::FunctionDecl &kernel, const PathContext &paths) {
  return Rewriter(kernel, paths).run();
}

} // namespace cuspill
