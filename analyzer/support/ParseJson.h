// Parses JSON that may come from a stranger.
#pragma once

#include "support/Error.h"

#include <llvm/Support/JSON.h>

namespace cuspill {

/// LLVM's parser recurses once for each bracket, so deep nesting is refused first.
inline Expected<llvm::json::Value> parseJson(StringRef text) {
  constexpr int deepest = 200;
  int depth = 0;
  bool quoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\\')
      ++at;
    else if (c == '"')
      quoted = !quoted;
    else if (!quoted && (c == ']' || c == '}'))
      --depth;
    else if (!quoted && (c == '[' || c == '{') && ++depth > deepest)
      return failure("it is nested more than {0} deep", deepest);
  }
  return llvm::json::parse(text);
}

} // namespace cuspill
