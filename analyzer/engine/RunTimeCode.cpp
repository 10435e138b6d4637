#include "engine/RunTimeCode.h"

#include "support/Tokens.h"

#include <llvm/Support/Regex.h>

namespace cuspill {

std::optional<unsigned> lineOfNvrtcCall(const std::string &text) {
  constexpr StringRef function = "nvrtcCompileProgram";
  if (!StringRef(text).contains(function))
    return std::nullopt;
  for (const SourceToken &token : tokensOf(text))
    if (token.text == function)
      return token.line;
  return std::nullopt;
}

bool isOptixProgram(StringRef name) {
  static const llvm::Regex prefix("^(_Z[0-9]+)?__(raygen|miss|closesthit|anyhit|intersection|"
                                  "exception|direct_callable|continuation_callable)__");
  return name.contains("__") && prefix.match(name);
}

bool namesOptixProgram(const std::string &text) {
  return llvm::any_of(tokensOf(text), [](const SourceToken &token) {
    return token.isWord && isOptixProgram(token.text);
  });
}

} // namespace cuspill
