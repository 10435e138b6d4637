#include "frontend/FindCallable.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclCXX.h>
#include <llvm/ADT/MapVector.h>

namespace cuspill {
namespace {

/// Code of no more statements than this, which computes nothing, only hands work on.
constexpr unsigned wrapperStatements = 16;

bool isCallOperator(const clang::FunctionDecl &function) {
  return function.getOverloadedOperator() == clang::OO_Call;
}

/// An accessor returns something. The body of a loop does not, unless it is a lambda.
bool couldBeLoopBody(const clang::FunctionDecl &function) {
  return clang::isLambdaCallOperator(&function) || function.getReturnType()->isVoidType();
}

class CallableFinder {
public:
  CallableFinder(const clang::FunctionDecl &kernel, const TemplateMentions &mentions,
                 References &references, const Authorship &authorship)
      : kernel(kernel), mentions(mentions), references(references), authorship(authorship) {}

  std::optional<FoundCallable> run() {
    std::vector<Candidate> all = candidatesFrom(kernel, [](const Candidate &) { return false; });
    if (all.empty())
      return std::nullopt;
    const auto best = std::ranges::max(all, {}, &Candidate::rank).rank;
    const auto isBest = [&](const Candidate &candidate) { return candidate.rank == best; };
    Candidate chosen = *heaviest(candidatesFrom(kernel, isBest), isBest);
    while (const auto inner = wrappedBy(chosen))
      chosen = *inner;
    return FoundCallable{chosen.body, chosen.argument, !isGeneric(chosen)};
  }

private:
  struct Candidate {
    const clang::FunctionDecl *body;
    const clang::Decl *argument;
    /// Its ownership, and whether it is an operator().
    std::pair<Ownership, bool> rank;
    /// The statements of the functions through which it is called.
    unsigned distance;
  };
  using Filter = llvm::function_ref<bool(const Candidate &)>;

  /// A functor may inherit its operator.
  const clang::Decl *argumentOf(const clang::FunctionDecl &function) const {
    const auto *method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
    if (mentions.declarations.contains(function.getCanonicalDecl()))
      return function.getCanonicalDecl();
    if (method == nullptr ||
        (!isCallOperator(*method) && (!method->getIdentifier() || !couldBeLoopBody(*method))))
      return nullptr;
    // A class comes before its bases.
    const clang::CXXRecordDecl *owner = method->getParent();
    if (!mentions.declarations.contains(owner->getCanonicalDecl()))
      return nullptr;
    const auto *heir = llvm::find_if(mentions.declarations, [&](const clang::Decl *declaration) {
      const auto *type = llvm::dyn_cast<clang::CXXRecordDecl>(declaration);
      return type == owner->getCanonicalDecl() || (type != nullptr && type->hasDefinition() &&
                                                   type->getDefinition()->isDerivedFrom(owner));
    });
    return *heir;
  }

  /// The functions that `start` reaches, each with its distance. `follows` is asked once for each.
  llvm::MapVector<const clang::FunctionDecl *, unsigned>
  reachedFrom(const clang::FunctionDecl &start,
              llvm::function_ref<bool(const clang::FunctionDecl &, unsigned)> follows) {
    llvm::MapVector<const clang::FunctionDecl *, unsigned> reached;
    reached[&start] = 0;
    for (size_t at = 0; at < reached.size(); ++at) {
      const auto [function, distance] = reached.begin()[at];
      if (at > 0 && !follows(*function, distance))
        continue;
      const CodeOutline &code = references.of(*function);
      for (const CodeReference &reference : code.references)
        if (const auto *callee = llvm::dyn_cast<clang::FunctionDecl>(reference.target);
            callee != nullptr && callee->hasBody())
          reached.try_emplace(callee,
                              distance + code.statements + (code.computes ? wrapperStatements : 0));
    }
    return reached;
  }

  std::vector<Candidate> candidatesFrom(const clang::FunctionDecl &start, Filter stopsAt) {
    std::vector<Candidate> found;
    reachedFrom(start, [&](const clang::FunctionDecl &function, unsigned distance) {
      const clang::Decl *argument = argumentOf(function);
      const Ownership ownership = argument ? authorship.of(function, kernel) : Ownership::None;
      if (ownership == Ownership::None)
        return true;
      found.push_back({&function, argument, {ownership, isCallOperator(function)}, distance});
      return !stopsAt(found.back());
    });
    return found;
  }

  /// One launch can take several lambdas. The one with the most code stands for the kernel.
  std::optional<Candidate> heaviest(std::vector<Candidate> candidates, Filter counts) {
    llvm::erase_if(candidates, std::not_fn(counts));
    if (candidates.empty())
      return std::nullopt;
    return std::ranges::max(candidates, {}, [&](const Candidate &candidate) {
      return codeFrom(*candidate.body, nullptr).nodes;
    });
  }

  /// The sum of the project's code that `start` reaches other than through `skipped`.
  CodeOutline codeFrom(const clang::FunctionDecl &start, const clang::FunctionDecl *skipped) {
    CodeOutline sum;
    for (const auto &[function, distance] : reachedFrom(
             start, [&](const clang::FunctionDecl &each, unsigned) { return &each != skipped; }))
      if (function != skipped && authorship.isInProject(function->getLocation())) {
        const CodeOutline &code = references.of(*function);
        sum.nodes += code.nodes;
        sum.statements += code.statements;
        sum.computes |= code.computes;
      }
    return sum;
  }

  /// The callable that this one is instantiated with, if it does little but call that.
  std::optional<Candidate> wrappedBy(const Candidate &outer) {
    const TemplateMentions own = mentionsOf(*outer.body);
    const auto isWrapped = [&](const Candidate &inner) {
      const bool adapter =
          !clang::isLambdaCallOperator(outer.body) && clang::isLambdaCallOperator(inner.body);
      // A base class may call back into the class that it is instantiated with.
      return own.declarations.contains(inner.argument) &&
             (inner.argument != outer.argument ||
              inner.body->getDeclContext() != outer.body->getDeclContext()) &&
             !mentionsOf(*inner.body).declarations.contains(outer.argument) &&
             inner.rank.first >= outer.rank.first && couldBeLoopBody(*inner.body) &&
             (adapter || inner.distance <= wrapperStatements);
    };
    return heaviest(candidatesFrom(*outer.body, isWrapped), isWrapped);
  }

  /// Whether the kernel is there to run the callable, and not the callable to serve the kernel.
  bool isGeneric(const Candidate &candidate) {
    constexpr unsigned oneLinerStatements = 4;
    const clang::SourceLocation place = writtenFormOf(kernel).getLocation();
    if (!authorship.isInProject(place))
      return true;
    const bool lambda = clang::isLambdaCallOperator(candidate.body);
    // Such a kernel is a framework's, though the project keeps a copy of it.
    if (!authorship.isInCompiledFile(place) &&
        (lambda || (candidate.rank == std::pair(Ownership::Likely, true) &&
                    !shareNamespace(*candidate.body, kernel) &&
                    candidate.body->getReturnType()->isVoidType())))
      return true;
    const CodeOutline own = codeFrom(kernel, candidate.body);
    if (own.nodes < codeFrom(*candidate.body, nullptr).nodes * (lambda ? 2 : 1))
      return true;
    return !own.computes &&
           own.statements <=
               (couldBeLoopBody(*candidate.body) ? 2 * wrapperStatements : oneLinerStatements);
  }

  const clang::FunctionDecl &kernel;
  const TemplateMentions &mentions;
  References &references;
  const Authorship &authorship;
};

} // namespace

std::optional<FoundCallable> findCallable(const clang::FunctionDecl &kernel,
                                          const TemplateMentions &mentions, References &references,
                                          const Authorship &authorship) {
  if (mentions.declarations.empty())
    return std::nullopt;
  return CallableFinder(kernel, mentions, references, authorship).run();
}

} // namespace cuspill
