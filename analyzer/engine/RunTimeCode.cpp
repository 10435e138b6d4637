#include "engine/RunTimeCode.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/Regex.h>

namespace cuspill {
namespace {

std::optional<unsigned> lineOfIdentifier(const std::string &text,
                                         llvm::function_ref<bool(StringRef)> wanted) {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
  language.LineComment = language.RawStringLiterals = true;
  const char *start = text.c_str();
  clang::Lexer lexer({}, language, start, start, start + text.size());
  clang::Token token;
  do {
    lexer.LexFromRawLexer(token);
    if (token.is(clang::tok::raw_identifier) && wanted(token.getRawIdentifier()))
      return std::count(start, lexer.getBufferLocation(), '\n') + 1;
  } while (token.isNot(clang::tok::eof));
  return std::nullopt;
}

} // namespace

std::optional<unsigned> lineOfNvrtcCall(const std::string &text) {
  constexpr StringRef function = "nvrtcCompileProgram";
  if (!StringRef(text).contains(function))
    return std::nullopt;
  return lineOfIdentifier(text, [&](StringRef name) { return name == function; });
}

bool isOptixProgram(StringRef name) {
  static const llvm::Regex prefix("^(_Z[0-9]+)?__(raygen|miss|closesthit|anyhit|intersection|"
                                  "exception|direct_callable|continuation_callable)__");
  return name.contains("__") && prefix.match(name);
}

bool namesOptixProgram(const std::string &text) {
  return lineOfIdentifier(text, isOptixProgram).has_value();
}

} // namespace cuspill
