#include "support/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/StringSaver.h>

#include <algorithm>

namespace cuspill {
namespace {

/// The length and the code of a character that reorders the text around it. Both are zero for any
/// other.
std::pair<size_t, unsigned> bidiControlAt(StringRef text) {
  if (text.starts_with("\xD8\x9C"))
    return {2, 0x061C};
  if (!text.starts_with("\xE2"))
    return {};
  const unsigned code =
      0x2000 | (text.bytes_begin()[1] & 0x3FU) << 6 | (text.bytes_begin()[2] & 0x3FU);
  const bool reorders = code == 0x200E || code == 0x200F || (code >= 0x202A && code <= 0x202E) ||
                        (code >= 0x2066 && code <= 0x2069);
  return reorders ? std::pair<size_t, unsigned>(3, code) : std::pair<size_t, unsigned>();
}

} // namespace

std::string counted(int64_t count, StringRef noun) {
  return formatted("{0} {1}{2}", count, noun, count == 1 ? "" : "s");
}

std::string listed(llvm::ArrayRef<std::string> items) {
  if (items.size() < 2)
    return llvm::join(items, "");
  return llvm::join(items.drop_back(), ", ") + " and " + items.back();
}

std::string suggestion(StringRef word, llvm::ArrayRef<std::string> candidates) {
  const auto distance = [&](StringRef candidate) {
    return candidate.ends_with_insensitive(word) ? 1U : word.edit_distance_insensitive(candidate);
  };
  const auto *nearest = std::ranges::min_element(candidates, {}, distance);
  if (nearest != candidates.end() && distance(*nearest) <= std::max<size_t>(2, word.size() / 3))
    return formatted("; did you mean '{0}'?", *nearest);
  return "; the choices are " + listed(candidates);
}

std::vector<StringRef> linesOf(StringRef text) {
  std::vector<StringRef> lines;
  while (!text.empty()) {
    auto [line, rest] = text.split('\n');
    lines.push_back(line.rtrim('\r'));
    text = rest;
  }
  return lines;
}

Strings wordsOf(StringRef commandLine) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(commandLine, saver, words);
  return {words.begin(), words.end()};
}

std::string unescaped(StringRef text) {
  std::string result;
  for (size_t at = 0; at < text.size(); ++at) {
    unsigned byte = 0;
    if (text[at] != '\\' || at + 1 == text.size()) {
      result += text[at];
    } else if (llvm::to_integer(text.substr(at + 1, 3), byte, 8)) {
      result += static_cast<char>(byte);
      at += 3;
    } else {
      result += text[++at];
    }
  }
  return result;
}

std::string replaceAll(StringRef text, StringRef from, StringRef to) {
  return llvm::join(llvm::split(text, from), to);
}

bool matchesWildcard(StringRef pattern, StringRef text) {
  llvm::SmallVector<StringRef> parts;
  pattern.split(parts, '*');
  if (parts.size() == 1)
    return pattern == text;
  if (!text.consume_front(parts.front()) || !text.consume_back(parts.back()))
    return false;
  for (const StringRef part : llvm::ArrayRef(parts).drop_front().drop_back()) {
    const size_t at = text.find(part);
    if (at == StringRef::npos)
      return false;
    text = text.drop_front(at + part.size());
  }
  return true;
}

std::string validUtf8(StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

std::string printable(StringRef text) {
  const std::string valid = validUtf8(text);
  std::string result;
  for (size_t at = 0; at < valid.size(); ++at) {
    if (const auto [bytes, code] = bidiControlAt(StringRef(valid).substr(at)); bytes != 0) {
      result += "\\u" + llvm::utohexstr(code, /*LowerCase=*/true, 4);
      at += bytes - 1;
      continue;
    }
    // U+0080 to U+009F are controls too: U+009B does what ESC [ does.
    const bool wide = valid[at] == '\xC2' && static_cast<unsigned char>(valid[at + 1]) < 0xA0;
    const auto byte = static_cast<unsigned char>(valid[wide ? ++at : at]);
    if (wide || (byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7F)
      result += "\\x" + llvm::utohexstr(byte, /*LowerCase=*/true, 2);
    else
      result += valid[at];
  }
  return result;
}

} // namespace cuspill
