#include "frontend/FindOrigin.h"

#include "frontend/BoundsArgument.h"
#include "frontend/Locations.h"
#include "model/KernelLabels.h"
#include "model/KernelName.h"
#include "model/TemplateArguments.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

#include <set>

namespace cuspill {
namespace {

llvm::SmallVector<const clang::Expr *> writtenArgumentsOf(const clang::Expr &call) {
  llvm::SmallVector<const clang::Expr *> arguments;
  if (const auto *function = llvm::dyn_cast<clang::CallExpr>(&call))
    llvm::append_range(arguments, function->arguments());
  else if (const auto *construction = llvm::dyn_cast<clang::CXXConstructExpr>(&call))
    llvm::append_range(arguments, construction->arguments());
  else if (const auto *list = llvm::dyn_cast<clang::InitListExpr>(&call))
    llvm::append_range(arguments, list->inits());
  llvm::erase_if(arguments, llvm::IsaPred<clang::CXXDefaultArgExpr>);
  return arguments;
}

/// Whether the code does anything with the variable but read it.
bool mayChange(const clang::VarDecl &variable, const clang::Stmt *code) {
  if (const auto *read = llvm::dyn_cast_or_null<clang::ImplicitCastExpr>(code);
      code == nullptr || (read != nullptr && read->getCastKind() == clang::CK_LValueToRValue &&
                          llvm::isa<clang::DeclRefExpr>(read->getSubExpr())))
    return false;
  const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(code);
  return (name != nullptr && name->getDecl() == &variable) ||
         llvm::any_of(code->children(),
                      [&](const clang::Stmt *part) { return mayChange(variable, part); });
}

/// The literal that the argument is, wraps as in `Name("diffuse")`, or has as its constant value.
StringRef literalOf(const clang::Expr *argument, const clang::SourceManager &sources) {
  constexpr unsigned mostSteps = 12;
  for (unsigned step = 0; argument != nullptr && step < mostSteps; ++step) {
    argument = argument->IgnoreImplicit()->IgnoreParenCasts()->IgnoreImplicit();
    if (const auto *literal = llvm::dyn_cast<clang::StringLiteral>(argument)) {
      // __FILE__ and its like name no loop.
      const bool computed =
          sources.isWrittenInScratchSpace(sources.getSpellingLoc(literal->getBeginLoc())) &&
          literal->getBytes().contains('/');
      return literal->getCharByteWidth() == 1 && !computed ? literal->getString() : "";
    }
    const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(argument);
    const auto *variable = name ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
    const auto inner = writtenArgumentsOf(*argument);
    if (variable != nullptr && !llvm::isa<clang::ParmVarDecl>(variable) &&
        (variable->getType().isConstQualified() ||
         (variable->getType()->isPointerType() && variable->isLocalVarDecl() &&
          !mayChange(*variable,
                     clang::Decl::castFromDeclContext(variable->getDeclContext())->getBody()))))
      argument = variable->getAnyInitializer();
    else
      argument = inner.size() == 1 ? inner.front() : nullptr;
  }
  return "";
}

bool isOfType(const clang::Expr &argument, const clang::Decl &type) {
  const clang::CXXRecordDecl *record = argument.getType()->getAsCXXRecordDecl();
  return record != nullptr && record->getCanonicalDecl() == &type;
}

/// A string with a line break is a message.
std::string loopNameIn(const HostCall &call, const FoundCallable &callable,
                       const clang::SourceManager &sources) {
  for (const clang::Expr *argument : writtenArgumentsOf(*call.site))
    if (const StringRef name = literalOf(argument, sources);
        !name.empty() && !name.contains('\n') && !isOfType(*argument, *callable.argument))
      return printable(replaceAll(name, "\t", " "));
  return "";
}

/// With its template arguments, and without its scope.
std::string ownNameOf(const clang::NamedDecl &declaration) {
  clang::PrintingPolicy policy = declaration.getASTContext().getPrintingPolicy();
  policy.AnonymousTagLocations = false;
  policy.SuppressDefaultTemplateArgs = false;
  std::string name;
  llvm::raw_string_ostream out(name);
  declaration.getNameForDiagnostic(out, policy, /*Qualified=*/false);
  return name;
}

/// The innermost function or variable at or around the declaration that has a name, after its
/// class.
std::string functionAround(const clang::Decl *declaration) {
  while (declaration != nullptr) {
    const auto *closure = llvm::dyn_cast<clang::CXXRecordDecl>(declaration);
    const auto *function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    const auto *owner = llvm::dyn_cast_or_null<clang::CXXRecordDecl>(declaration->getDeclContext());
    if (llvm::isa<clang::VarDecl>(declaration) ||
        (function && !clang::isLambdaCallOperator(function)))
      return (owner ? ownNameOf(*owner) + "::" : "") +
             ownNameOf(*llvm::cast<clang::NamedDecl>(declaration));
    const clang::Decl *holder = closure && closure->isLambda() && !closure->isLocalClass()
                                    ? closure->getLambdaContextDecl()
                                    : nullptr;
    declaration = holder ? holder : llvm::cast_or_null<clang::Decl>(declaration->getDeclContext());
  }
  return "";
}

/// One functor may have an operator for each of several empty tag types.
std::string functorNameOf(const FoundCallable &callable) {
  const clang::FunctionDecl &body = *callable.body;
  std::string name = ownNameOf(*llvm::cast<clang::NamedDecl>(callable.argument));
  if (callable.argument != body.getCanonicalDecl() && body.getIdentifier() != nullptr)
    name += "::" + ownNameOf(body);
  const clang::CXXRecordDecl *first =
      body.param_empty()
          ? nullptr
          : body.getParamDecl(0)->getType().getNonReferenceType()->getAsCXXRecordDecl();
  if (first != nullptr && first->hasDefinition() && first->isEmpty() && body.getNumParams() > 1)
    name += "/" + ownNameOf(*first);
  return name;
}

/// The text if all are the same, or else none.
std::string agreedOn(const Strings &texts) {
  return !texts.empty() && llvm::all_equal(texts) ? texts.front() : "";
}

} // namespace

OriginFinder::OriginFinder(clang::ASTContext &ast, const PathContext &paths)
    : ast(ast), authorship(ast.getSourceManager(), paths) {}

const HostCallers &OriginFinder::callers() {
  if (!hostCallers)
    hostCallers.emplace(ast, references);
  return *hostCallers;
}

KernelOrigin OriginFinder::of(const clang::FunctionDecl &kernel, const LaunchBounds &bounds) {
  if (!kernel.isFunctionTemplateSpecialization())
    return {};
  const TemplateMentions mentions = mentionsOf(kernel);
  KernelOrigin origin{.boundsArgument = boundsArgumentOf(kernel, bounds, mentions),
                      .names = mentions.names};
  if (const auto callable = findCallable(kernel, mentions, references, authorship)) {
    const std::vector<HostCall> calls = callsPassing(*callable, kernel);
    origin.callable = describe(*callable, calls);
    origin.call = firstOf(calls);
  } else if (!authorship.isInProject(writtenFormOf(kernel).getLocation())) {
    origin.call = firstOf(callers().callsTo(kernel, [&](const HostCall &call) {
      return authorship.isInProject(call.site->getBeginLoc());
    }));
  }
  return origin;
}

std::vector<HostCall> OriginFinder::callsPassing(const FoundCallable &callable,
                                                 const clang::FunctionDecl &kernel) {
  return callers().callsTo(kernel, [&](const HostCall &call) {
    return !mentionsOf(*call.caller).declarations.contains(callable.argument);
  });
}

Callable OriginFinder::describe(const FoundCallable &callable,
                                llvm::ArrayRef<HostCall> calls) const {
  const clang::SourceManager &sources = authorship.sources;
  const clang::FunctionDecl &written = writtenFormOf(*callable.body);
  const bool lambda = clang::isLambdaCallOperator(callable.body);
  const clang::SourceLocation start = (lambda ? *callable.argument : written).getLocation();
  const clang::SourceLocation end = sources.getExpansionRange(written.getEndLoc()).getEnd();
  std::set<std::string> aliases;
  Strings functions;
  Strings loops;
  std::set<Location> places;
  for (const HostCall &call : calls) {
    places.insert(authorship.locate(call.site->getBeginLoc()));
    const std::string function =
        withoutArguments(functions.emplace_back(functionAround(call.caller)));
    const std::string &loop = loops.emplace_back(loopNameIn(call, callable, sources));
    aliases.insert({function, unqualifiedName(function), loop,
                    plainLabelOf({.function = function, .loop = loop})});
  }
  if (const auto *scope =
          llvm::dyn_cast_or_null<clang::NamedDecl>(callable.argument->getParentFunctionOrMethod()))
    aliases.insert(scope->getQualifiedNameAsString());
  return {.location = authorship.locate(start),
          .firstLine = locationOf(start, sources, authorship.paths).line,
          .lastLine = authorship.locate(end).line,
          .function = lambda ? functionAround(callable.argument) : agreedOn(functions),
          .functor = lambda ? "" : functorNameOf(callable),
          .loop = agreedOn(loops),
          .incidental = callable.incidental,
          .aliases = {aliases.begin(), aliases.end()},
          .launches = static_cast<unsigned>(places.size())};
}

Location OriginFinder::boundsArgumentOf(const clang::FunctionDecl &kernel,
                                        const LaunchBounds &bounds,
                                        const TemplateMentions &mentions) {
  if (!hasDependentBounds(kernel))
    return {};
  Location found;
  bool settled = false;
  callers().callsTo(kernel, [&](const HostCall &call) {
    if (!settled && authorship.isInProject(call.site->getBeginLoc()))
      if (const clang::Expr *argument = findBoundsArgument(*call.site, bounds, mentions, ast);
          argument != nullptr && authorship.isInProject(argument->getBeginLoc())) {
        found = authorship.locate(argument->getBeginLoc());
        // Anything else may be computed from the caller's own arguments, as `Policy::threads` is.
        settled = llvm::isa<clang::IntegerLiteral>(argument->IgnoreParenImpCasts());
      }
    // A caller that is no template cannot have been given the value.
    return settled || mentionsOf(*call.caller).names.templates.empty();
  });
  return found;
}

Location OriginFinder::firstOf(llvm::ArrayRef<HostCall> calls) const {
  std::set<Location> places;
  for (const HostCall &call : calls)
    places.insert(authorship.locate(call.site->getBeginLoc()));
  return places.empty() ? Location() : *places.begin();
}

} // namespace cuspill
