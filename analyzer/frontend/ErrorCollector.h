// Receives Clang's errors during one attempt at a parse, and applies the fixups that answer them.
#pragma once

#include "frontend/SourceFiles.h"
#include "model/Location.h"

#include <clang/Basic/Diagnostic.h>

#include <set>

namespace cuspill {

class ErrorCollector : public clang::DiagnosticConsumer {
public:
  ErrorCollector(SourceFiles &files, const PathContext &paths) : files(files), paths(paths) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &info) override;

  /// The first few, each on a line of its own.
  std::string text;
  /// Where each is. One of the command line has an invalid location.
  std::vector<clang::SourceLocation> places;
  /// A file's text has changed, so another attempt may go further.
  bool fixedUp = false;
  /// One is an #error, so this is not the code that the build compiles.
  bool refused = false;

private:
  SourceFiles &files;
  const PathContext &paths;
  std::set<clang::SourceLocation> fixupLocations;
};

} // namespace cuspill
