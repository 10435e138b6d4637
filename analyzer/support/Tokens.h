// Splits source text into tokens, without preprocessing it.
#pragma once

#include "support/Error.h"

namespace cuspill {

struct SourceToken {
  /// A part of the text that was given.
  StringRef text;
  unsigned line = 0;
  unsigned column = 0;
  /// An identifier or a keyword.
  bool isWord = false;
  /// It is the first on its line, and no backslash continues the line before.
  bool startsLine = false;
};

/// Comments are left out, and a literal is one token.
std::vector<SourceToken> tokensOf(StringRef text);

} // namespace cuspill
