#include "engine/NvrtcCalls.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>

namespace cuspill {

std::optional<unsigned> lineOfNvrtcCall(const std::string &text) {
  constexpr StringRef function = "nvrtcCompileProgram";
  if (!StringRef(text).contains(function))
    return std::nullopt;
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
  language.LineComment = language.RawStringLiterals = true;
  const char *start = text.c_str();
  clang::Lexer lexer({}, language, start, start, start + text.size());
  clang::Token token;
  do {
    lexer.LexFromRawLexer(token);
    if (token.is(clang::tok::raw_identifier) && token.getRawIdentifier() == function)
      return std::count(start, lexer.getBufferLocation(), '\n') + 1;
  } while (token.isNot(clang::tok::eof));
  return std::nullopt;
}

} // namespace cuspill
