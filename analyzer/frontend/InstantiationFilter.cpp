#include "frontend/InstantiationFilter.h"

#include <clang/Sema/Sema.h>
#include <llvm/Support/xxhash.h>

namespace cuspill {

void InstantiationFilter::HandleCXXImplicitFunctionInstantiation(clang::FunctionDecl *function) {
  if (!skipped.empty()) {
    const std::string name = function->getNameAsString();
    if (const auto namesake = skipped.lower_bound({name}); namesake != skipped.end() &&
                                                           namesake->name == name &&
                                                           skipped.contains(identify(*function))) {
      function->setHasSkippedBody(); // Clang then takes it for instantiated.
      skippedAny = true;
      return;
    }
  }
  if (!function->hasAttr<clang::CUDAGlobalAttr>())
    return;
  std::vector<const clang::FunctionDecl *> chain{function};
  for (const clang::Sema::CodeSynthesisContext &context : sema->CodeSynthesisContexts)
    if (context.Kind == clang::Sema::CodeSynthesisContext::TemplateInstantiation)
      if (const auto *outer = llvm::dyn_cast_if_present<clang::FunctionDecl>(context.Entity))
        chain.push_back(outer);
  chains.try_emplace(function->getCanonicalDecl(), std::move(chain));
}

void InstantiationFilter::skip(const Instantiations &instantiations) {
  skipped = {instantiations.begin(), instantiations.end()};
}

Instantiations InstantiationFilter::chainOf(const clang::FunctionDecl &kernel) {
  Instantiations chain;
  for (const clang::FunctionDecl *function : chains.lookup(kernel.getCanonicalDecl()))
    chain.push_back(identify(*function));
  return chain;
}

Instantiation InstantiationFilter::identify(const clang::FunctionDecl &function) {
  if (!mangler)
    mangler = std::make_unique<clang::ASTNameGenerator>(sema->getASTContext());
  const auto [hash, added] = hashes.try_emplace(&function);
  if (added)
    hash->second = llvm::xxh3_64bits(mangler->getName(&function));
  return {function.getNameAsString(), hash->second};
}

} // namespace cuspill
