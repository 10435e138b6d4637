// String helpers: formatting messages, splitting, wildcards and UTF-8 validation.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/FormatVariadic.h>

#include <cstdint>
#include <string>
#include <vector>

namespace cuspill {

using llvm::StringRef;
using Strings = std::vector<std::string>;

template <class... Args> std::string formatted(const char *pattern, Args &&...args) {
  return llvm::formatv(pattern, std::forward<Args>(args)...).str();
}

/// "1 kernel", "3 kernels".
std::string counted(int64_t count, StringRef noun);

/// "a", "a and b", "a, b and c".
std::string listed(llvm::ArrayRef<std::string> items);

/// "; did you mean 'x'?" for the candidate nearest to a misspelt word, or all the choices.
std::string suggestion(StringRef word, llvm::ArrayRef<std::string> candidates);

/// The lines of a text, without their line ends.
std::vector<StringRef> linesOf(StringRef text);

/// The words of a command line, unquoted. Nothing is expanded.
Strings wordsOf(StringRef commandLine);

/// The contents of a C string literal as compilers print paths: with \\, \" and octal escapes.
std::string unescaped(StringRef text);

std::string replaceAll(StringRef text, StringRef from, StringRef to);

/// Whether the whole text matches a pattern in which '*' stands for any run of characters.
bool matchesWildcard(StringRef pattern, StringRef text);

constexpr StringRef byteOrderMark = "\xEF\xBB\xBF";

/// Replaces invalid UTF-8 with U+FFFD, as JSON requires.
std::string validUtf8(StringRef text);

/// Valid UTF-8, with the control characters that a terminal would act on written as escapes.
std::string printable(StringRef text);

} // namespace cuspill
