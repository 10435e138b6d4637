// Finds a file's macros, constants and type aliases from its tokens. They leave no trace in the
// line information, though an edit of one changes a kernel. Start at definitionsIn().
#pragma once

#include "support/Tokens.h"

namespace cuspill {

struct LineRange {
  unsigned first = 0;
  unsigned last = 0;

  bool contains(unsigned line) const { return first <= line && line <= last; }
};

struct NamedDefinition {
  SourceToken name;
  LineRange lines;
  /// The lines that can see it, if it is local to a function.
  std::optional<LineRange> scope;
};

struct FileDefinitions {
  std::vector<SourceToken> tokens;
  std::vector<NamedDefinition> definitions;
  /// The outermost functions, each with its declaration.
  std::vector<LineRange> functions;

  llvm::ArrayRef<SourceToken> tokensOn(LineRange lines) const;
};

/// It reads every branch of an #if, and expands no macro.
FileDefinitions definitionsIn(StringRef text);

} // namespace cuspill
