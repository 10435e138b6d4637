#include "frontend/Authorship.h"

#include "frontend/Locations.h"

#include <clang/AST/DeclCXX.h>
#include <clang/Basic/SourceManager.h>

namespace cuspill {
namespace {

StringRef outerNamespaceOf(const clang::Decl &declaration) {
  StringRef name;
  for (const clang::DeclContext *scope = declaration.getDeclContext(); scope != nullptr;
       scope = scope->getParent())
    if (const auto *space = llvm::dyn_cast<clang::NamespaceDecl>(scope);
        space != nullptr && !space->isAnonymousNamespace())
      name = space->getName();
  return name;
}

} // namespace

Location Authorship::locate(clang::SourceLocation place) const {
  return locationOf(sources.getFileLoc(place), sources, paths);
}

/// Clang's own main file only includes the compiled one.
bool Authorship::isInCompiledFile(clang::SourceLocation place) const {
  const clang::SourceLocation included =
      sources.getIncludeLoc(sources.getFileID(sources.getFileLoc(place)));
  return included.isValid() && sources.getFileID(included) == sources.getMainFileID();
}

bool Authorship::isInProject(clang::SourceLocation place) const {
  if (isInCompiledFile(place))
    return true;
  if (place.isInvalid() || sources.isInSystemHeader(sources.getFileLoc(place)))
    return false;
  const Location location = locate(place);
  return !location.library && !location.file.starts_with('/');
}

Ownership Authorship::of(const clang::FunctionDecl &function,
                         const clang::FunctionDecl &kernel) const {
  const clang::SourceLocation place = writtenFormOf(function).getLocation();
  if (isInCompiledFile(place))
    return Ownership::Likely;
  if (locate(place).library)
    return Ownership::None;
  const bool inProject = isInProject(place);
  if (inProject == shareNamespace(function, kernel))
    return Ownership::Possible;
  return inProject ? Ownership::Likely : Ownership::None;
}

const clang::FunctionDecl &writtenFormOf(const clang::FunctionDecl &function) {
  const clang::FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  return *(pattern ? pattern : &function);
}

bool shareNamespace(const clang::Decl &a, const clang::Decl &b) {
  return outerNamespaceOf(a) == outerNamespaceOf(b);
}

} // namespace cuspill
