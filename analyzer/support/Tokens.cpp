#include "support/Tokens.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>

namespace cuspill {

std::vector<SourceToken> tokensOf(StringRef text) {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
  language.LineComment = language.RawStringLiterals = true;
  const std::string terminated = text.str();
  const char *start = terminated.c_str();
  clang::Lexer lexer({}, language, start, start, start + terminated.size());
  std::vector<SourceToken> tokens;
  unsigned line = 1;
  size_t lineStart = 0;
  size_t counted = 0;
  for (clang::Token token; lexer.LexFromRawLexer(token), token.isNot(clang::tok::eof);) {
    const size_t offset = lexer.getBufferLocation() - start - token.getLength();
    for (; counted < offset; ++counted)
      if (text[counted] == '\n') {
        ++line;
        lineStart = counted + 1;
      }
    tokens.push_back({text.substr(offset, token.getLength()), line,
                      static_cast<unsigned>(offset - lineStart + 1),
                      token.is(clang::tok::raw_identifier), token.isAtStartOfLine()});
  }
  return tokens;
}

} // namespace cuspill
