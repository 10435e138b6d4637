#include "frontend/NvccCompat.h"

#include "support/Text.h"

#include <llvm/ADT/StringExtras.h>

#include <array>

namespace cuspill {
namespace {

/// The length of three brackets with only blanks between them, or zero.
size_t tripleAt(StringRef text, size_t start, char bracket) {
  size_t at = start;
  for (int count = 0; count < 3; ++count, ++at) {
    if (count > 0)
      at = text.find_first_not_of(" \t", at);
    if (at >= text.size() || text[at] != bracket)
      return 0;
  }
  return at - start;
}

void joinTriple(std::string &text, size_t start, size_t length) {
  text.replace(start, length, std::string(3, text[start]) + std::string(length - 3, ' '));
}

/// As in `k << <1, 32>> >()`.
void mendLaunchBrackets(std::string &text) {
  for (size_t open = text.find('<'); open != std::string::npos; open = text.find('<', open + 1)) {
    const size_t length = tripleAt(text, open, '<');
    if (length == 0 || StringRef(text).take_front(open).rtrim().ends_with("operator"))
      continue;
    // The closing brackets are the ones before the arguments.
    for (size_t close = open; close < text.size() && text[close] != ';'; ++close) {
      const size_t closeLength = tripleAt(text, close, '>');
      if (closeLength == 0 ||
          !StringRef(text).drop_front(close + closeLength).ltrim().starts_with("("))
        continue;
      joinTriple(text, open, length);
      joinTriple(text, close, closeLength);
      break;
    }
  }
}

bool cureSharedInitialiser(std::string &text, size_t offset) {
  const StringRef before = StringRef(text).take_front(offset);
  const size_t start = before.rfind(';') + 1; // zero if there is none
  const size_t keyword = before.rfind("__shared__");
  if (keyword == StringRef::npos || keyword < start)
    return false;
  const size_t lineStart = before.take_front(keyword).rfind('\n') + 1;
  const bool isStatic = before.drop_front(std::max(start, lineStart)).contains("static ");
  text.replace(keyword, StringRef("__shared__").size(), isStatic ? "__SHARED__" : "__STATIC__");
  return true;
}

/// The error is on the pragma's line or on the statement after it.
bool cureUnrollPragma(std::string &text, size_t offset) {
  const StringRef upToLineEnd = StringRef(text).take_front(text.find('\n', offset));
  const size_t word = upToLineEnd.rfind("unroll");
  if (word == StringRef::npos)
    return false;
  const size_t start = upToLineEnd.take_front(word).rfind('\n') + 1;
  const size_t end = std::min(text.find_first_of("\r\n", word), text.size());
  if (!upToLineEnd.slice(start, word).ltrim().starts_with("#"))
    return false;
  text.replace(start, end - start, end - start, ' ');
  return true;
}

/// Drops the percent sign of each register that is named in the string literals from a quote up to
/// the first of the ends outside them. The text of an asm is never assembled here.
bool mendRegisterNames(std::string &text, size_t quote, StringRef ends) {
  bool mended = false;
  bool inLiteral = false;
  for (size_t at = quote; at + 2 < text.size() && (inLiteral || !ends.contains(text[at])); ++at) {
    const char next = text[at + 1];
    if (text[at] == '"' || text[at] == '\n') {
      inLiteral = !inLiteral && text[at] == '"';
    } else if (text[at] == '\\' || (text[at] == '%' && next == '%')) {
      ++at;
    } else if (inLiteral && text[at] == '%' &&
               (llvm::isAlpha(next) || next == '_' || next == '$')) {
      text[at] = '_';
      mended = true;
    }
  }
  return mended;
}

/// Before the first attempt, because CUDA 12.0's own headers need it in every file.
void mendAssemblyStatements(std::string &text) {
  constexpr StringRef keyword = "asm";
  for (size_t at = text.find(keyword); at != std::string::npos; at = text.find(keyword, at + 1)) {
    StringRef rest = StringRef(text).drop_front(at + keyword.size()).ltrim("_ \t\r\n");
    rest.consume_front("volatile");
    if (rest = rest.ltrim("_ \t\r\n"); rest.consume_front("(") && rest.ltrim().starts_with("\""))
      mendRegisterNames(text, rest.ltrim().data() - text.data(), ":;");
  }
}

/// For a text that reaches its asm through a macro.
bool cureAssemblyRegister(std::string &text, size_t offset) {
  const size_t quote = text.rfind('"', offset);
  return quote != std::string::npos && mendRegisterNames(text, quote, "\n");
}

bool cureNvccMacro(std::string &text, size_t offset) {
  constexpr StringRef macro = "__NVCC__";
  const size_t at = text.rfind(macro, offset);
  if (at != std::string::npos)
    text.replace(at, macro.size(), "__CUDA__");
  return at != std::string::npos;
}

/// The error is at the guide's name. The mark is the word before it, and may be a macro.
bool cureDeductionGuide(std::string &text, size_t offset) {
  StringRef before = StringRef(text).take_front(offset).rtrim();
  if (before.consume_back("explicit"))
    before = before.rtrim();
  size_t start = before.size();
  while (start > 0 && (llvm::isAlnum(before[start - 1]) || before[start - 1] == '_'))
    --start;
  const size_t length = before.size() - start;
  text.replace(start, length, length, ' ');
  return length > 0;
}

bool cureAssemblyComma(std::string &text, size_t offset) {
  const StringRef before = StringRef(text).take_front(offset);
  if (text[offset] != '"' || !before.ends_with(" ") || !before.rtrim().ends_with(")"))
    return false;
  text[offset - 1] = ',';
  return true;
}

} // namespace

void mendOnSight(std::string &text) {
  mendLaunchBrackets(text);
  mendAssemblyStatements(text);
}

bool mendAt(Cure cure, std::string &text, size_t offset) {
  constexpr std::array cures{cureSharedInitialiser, cureUnrollPragma,     cureNvccMacro,
                             cureDeductionGuide,    cureAssemblyRegister, cureAssemblyComma};
  return cures.at(static_cast<size_t>(cure))(text, offset);
}

} // namespace cuspill
