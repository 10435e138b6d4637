// Tells the author's code from that of the framework which has a kernel, without a list of
// frameworks. Start at Authorship.
#pragma once

#include "model/Location.h"

namespace clang {
class Decl;
class FunctionDecl;
class SourceLocation;
class SourceManager;
} // namespace clang

namespace cuspill {

/// How surely code is the author's, in rising order.
enum class Ownership : uint8_t {
  /// It is in a system header, or outside the project and in the kernel's namespace.
  None,
  /// It is either in the project, or outside the kernel's namespace.
  Possible,
  /// It is both, or it is in the file that is compiled.
  Likely,
};

class Authorship {
public:
  Authorship(const clang::SourceManager &sources, const PathContext &paths)
      : sources(sources), paths(paths) {}

  /// A place in a macro's argument stays where it is written.
  Location locate(clang::SourceLocation place) const;
  bool isInCompiledFile(clang::SourceLocation place) const;
  /// Whether it is in the compiled file, or under the project's root and no system header.
  bool isInProject(clang::SourceLocation place) const;
  Ownership of(const clang::FunctionDecl &function, const clang::FunctionDecl &kernel) const;

  const clang::SourceManager &sources;
  const PathContext &paths;
};

/// The template's own definition, for an instantiation.
const clang::FunctionDecl &writtenFormOf(const clang::FunctionDecl &function);

/// Whether the outermost named namespaces around the two are the same, or there are none.
bool shareNamespace(const clang::Decl &a, const clang::Decl &b);

} // namespace cuspill
