#include "frontend/NvccCompat.h"

#include "support/Text.h"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

#include <array>

namespace cuspill {
namespace {

/// PTX has no use for this character.
constexpr char maskedPercent = '`';

bool isIdentifierCharacter(char c) { return llvm::isAlnum(c) || c == '_' || c == '$'; }

/// The length of the three brackets at `start` with any blanks between them, or zero if there are
/// not three.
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

/// Moves the spaces out of launch brackets that are spelt as in `k << <1, 32>> >()`.
void joinLaunchBrackets(std::string &text) {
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

/// nvcc takes `class` for `typename` in `class T = class U::type`. If the member is an alias, Clang
/// drops the template with no error. Neither word is needed there.
void dropKeywordsOfMemberTypes(std::string &text) {
  for (const StringRef keyword : {"= class ", "= struct "})
    for (size_t at = text.find(keyword); at != std::string::npos; at = text.find(keyword, at + 1))
      if (StringRef(text)
              .drop_front(at + keyword.size())
              .drop_while(isIdentifierCharacter)
              .starts_with("::"))
        text.replace(at + 1, keyword.size() - 1, keyword.size() - 1, ' ');
}

bool fixSharedInitialiser(std::string &text, size_t offset) {
  const StringRef before = StringRef(text).take_front(offset);
  const size_t start = before.rfind(';') + 1; // npos + 1 is the start of the text.
  const size_t keyword = before.rfind("__shared__");
  if (keyword == StringRef::npos || keyword < start)
    return false;
  const size_t lineStart = before.take_front(keyword).rfind('\n') + 1;
  const bool isStatic = before.drop_front(std::max(start, lineStart)).contains("static ");
  text.replace(keyword, StringRef("__shared__").size(), isStatic ? "__SHARED__" : "__STATIC__");
  return true;
}

/// The error is on the pragma's line or on the statement after it.
bool fixUnrollPragma(std::string &text, size_t offset) {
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

/// Replaces the percent sign of each register name in the string literals that start at `quote`,
/// and stops at the first of `ends` outside a literal. restoreRegisterNames() undoes that.
bool maskRegisterNames(std::string &text, size_t quote, StringRef ends) {
  bool changed = false;
  bool inLiteral = false;
  for (size_t at = quote; at + 2 < text.size() && (inLiteral || !ends.contains(text[at])); ++at) {
    const char next = text[at + 1];
    if (text[at] == '"' || text[at] == '\n') {
      inLiteral = !inLiteral && text[at] == '"';
    } else if (text[at] == '\\' || (text[at] == '%' && next == '%')) {
      ++at;
    } else if (inLiteral && text[at] == '%' &&
               (llvm::isAlpha(next) || next == '_' || next == '$')) {
      text[at] = maskedPercent;
      changed = true;
    }
  }
  return changed;
}

/// The number of operands of the asm whose first string starts at `quote`, counting one that is
/// both read and written twice. Nothing if a macro or a directive may hide some.
std::optional<unsigned> operandCountOf(StringRef text, size_t quote) {
  unsigned count = 0;
  unsigned depth = 0;
  for (StringRef rest = text.drop_front(quote); !rest.empty(); rest = rest.drop_front()) {
    if (rest.starts_with("//")) {
      rest = rest.drop_until([](char c) { return c == '\n'; });
    } else if (rest.front() == '"') {
      count += depth == 0 && rest.starts_with("\"+") ? 1 : 0;
      rest = rest.drop_front().drop_until([](char c) { return c == '"'; });
    } else if (rest.front() == '(') {
      count += depth++ == 0 ? 1 : 0;
    } else if (rest.front() == ')' && depth-- == 0) {
      return count;
    } else if (depth == 0 && !StringRef(" \t\r\n:,)").contains(rest.front())) {
      break;
    }
    if (rest.empty())
      break;
  }
  return std::nullopt;
}

/// Masks each reference to an operand that the asm does not have.
void maskMissingOperands(std::string &text, size_t quote) {
  const auto count = operandCountOf(text, quote);
  bool inLiteral = false;
  for (size_t at = quote; count > 0U && (inLiteral || !StringRef(":)").contains(text[at])); ++at) {
    unsigned number = 0;
    if (StringRef digits = StringRef(text).drop_front(at + 1); text[at] == '"')
      inLiteral = !inLiteral;
    else if (inLiteral && text[at] == '%' && !digits.consumeInteger(10, number) && number >= *count)
      text[at] = '_';
    else if (!inLiteral && StringRef(text).drop_front(at).starts_with("//"))
      at = text.find('\n', at);
  }
}

/// This runs before the first parse, since a second one would double the time of each edit. CUDA
/// 12.0's own headers need it for every file.
void fixAssemblyStatements(std::string &text) {
  constexpr StringRef keyword = "asm";
  for (size_t at = text.find(keyword); at != std::string::npos; at = text.find(keyword, at + 1)) {
    StringRef rest = StringRef(text).drop_front(at + keyword.size()).ltrim("_ \t\r\n");
    rest.consume_front("volatile");
    if (rest = rest.ltrim("_ \t\r\n"); rest.consume_front("(") && rest.ltrim().starts_with("\"")) {
      const size_t quote = rest.ltrim().data() - text.data();
      maskRegisterNames(text, quote, ":;");
      maskMissingOperands(text, quote);
    }
  }
}

/// Handles a string that reaches its asm through a macro, which fixAssemblyStatements() misses.
bool fixAssemblyRegister(std::string &text, size_t offset) {
  const size_t quote = text.rfind('"', offset);
  return quote != std::string::npos && maskRegisterNames(text, quote, "\n");
}

constexpr StringRef nvccMacro = "__NVCC__";
constexpr StringRef clangMacro = "__clang__";
/// Clang defines it, and it is as long as nvcc's.
constexpr StringRef definedMacro = "__CUDA__";

bool fixNvccMacro(std::string &text, size_t offset) {
  const size_t at = text.rfind(nvccMacro, offset);
  if (at != std::string::npos)
    text.replace(at, nvccMacro.size(), definedMacro);
  return at != std::string::npos;
}

/// The error is at the guide's name. The word before it is the attribute, or a macro for it.
bool fixDeductionGuide(std::string &text, size_t offset) {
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

bool fixAssemblyComma(std::string &text, size_t offset) {
  const StringRef before = StringRef(text).take_front(offset);
  if (text[offset] != '"' || !before.ends_with(" ") || !before.rtrim().ends_with(")"))
    return false;
  text[offset - 1] = ',';
  return true;
}

/// The error is at the operand's number.
bool fixAssemblyOperand(std::string &text, size_t offset) {
  const size_t percent = text.rfind('%', offset);
  if (percent == std::string::npos ||
      !llvm::all_of(StringRef(text).slice(percent + 1, offset), llvm::isDigit))
    return false;
  text[percent] = '_';
  return true;
}

/// Renames the parameter, in its declaration and in the function's body, by making its first
/// character a dollar sign. The error is at the default argument.
bool fixShadowedDefault(std::string &text, size_t offset) {
  const std::string name =
      StringRef(text).drop_front(offset).take_while(isIdentifierCharacter).str();
  StringRef declaration = StringRef(text).take_front(offset).rtrim();
  if (name.empty() || !declaration.consume_back("=") || !declaration.rtrim().ends_with(name))
    return false;
  text[declaration.rtrim().size() - name.size()] = '$';
  // The lexer skips comments and literals.
  clang::LangOptions options;
  options.CPlusPlus = options.LineComment = true;
  clang::Lexer lexer({}, options, text.data(), &text[offset + name.size()],
                     text.data() + text.size());
  clang::Token token;
  unsigned depth = 0;
  for (bool qualified = false; !lexer.LexFromRawLexer(token);) {
    depth += token.is(clang::tok::l_brace) ? 1 : 0;
    if (token.is(clang::tok::r_brace) ? --depth == 0 : depth == 0 && token.is(clang::tok::semi))
      break;
    if (depth > 0 && !qualified && token.is(clang::tok::raw_identifier) &&
        token.getRawIdentifier() == name)
      text[token.getRawIdentifier().data() - text.data()] = '$';
    qualified = token.isOneOf(clang::tok::period, clang::tok::arrow, clang::tok::coloncolon);
  }
  return true;
}

} // namespace

void applyUnconditionalFixups(std::string &text) {
  joinLaunchBrackets(text);
  dropKeywordsOfMemberTypes(text);
  fixAssemblyStatements(text);
}

std::string restoreRegisterNames(std::string ptx) {
  std::ranges::replace(ptx, maskedPercent, '%');
  return ptx;
}

bool readsNvccMacro(const std::string &text) { return StringRef(text).contains(nvccMacro); }

Impersonation impersonationThatAffects(const std::string &text) {
  const bool nvcc = readsNvccMacro(text);
  if (StringRef(text).contains(clangMacro) && (nvcc || StringRef(text).contains("__CUDACC__")))
    return Impersonation::NvccWithGcc;
  return nvcc ? Impersonation::Nvcc : Impersonation::None;
}

void impersonate(Impersonation level, std::string &text) {
  if (level == Impersonation::NvccWithGcc)
    text = replaceAll(text, clangMacro, "__other__");
  if (level != Impersonation::None)
    text = replaceAll(text, nvccMacro, definedMacro);
}

bool applyFixup(FixupKind kind, std::string &text, size_t offset) {
  constexpr std::array fixups{fixSharedInitialiser, fixUnrollPragma,     fixNvccMacro,
                              fixDeductionGuide,    fixAssemblyRegister, fixAssemblyComma,
                              fixAssemblyOperand,   fixShadowedDefault};
  return fixups.at(static_cast<size_t>(kind))(text, offset);
}

} // namespace cuspill
