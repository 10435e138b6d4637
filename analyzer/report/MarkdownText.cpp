#include "report/MarkdownText.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace cuspill::markdown {
namespace {

constexpr StringRef closers = ",;:.)";

std::string fenceFor(StringRef text, size_t least) {
  std::string fence(least, '`');
  while (text.contains(fence))
    fence += '`';
  return fence;
}

bool isPlain(StringRef word) {
  static const llvm::Regex plain(
      "^(→|-|[0-9]+([.-][0-9]+)*%?|[A-Za-z0-9]+(_[A-Za-z0-9]+|['-][A-Za-z]+)*)$");
  return word.empty() || plain.match(word);
}

/// Takes 'a name', which may have spaces and quotes in it, from the front.
std::optional<StringRef> takeQuoted(StringRef &text) {
  if (!text.starts_with('\''))
    return std::nullopt;
  for (size_t end = text.find('\'', 2); end != StringRef::npos; end = text.find('\'', end + 1)) {
    const StringRef after = text.drop_front(end + 1).ltrim(closers);
    if (after.empty() || after.starts_with(' ')) {
      const StringRef name = text.slice(1, end);
      text = text.drop_front(end + 1);
      return name;
    }
  }
  return std::nullopt;
}

/// Takes a word without the punctuation after it. "f(1, 2)" is one word.
StringRef takeWord(StringRef &text) {
  size_t end = 0;
  size_t closed = 0;
  for (unsigned depth = 0; end < text.size() && (depth > 0 || text[end] != ' '); ++end)
    if (text[end] == '(') {
      ++depth;
    } else if (text[end] == ')' && depth > 0) {
      --depth;
      closed = end + 1;
    }
  const StringRef word =
      text.take_front(std::max(closed, text.take_front(end).rtrim(closers).size()));
  text = text.drop_front(word.size());
  return word;
}

StringRef takeRun(StringRef &text, StringRef characters) {
  const StringRef run = text.take_while([&](char c) { return characters.contains(c); });
  text = text.drop_front(run.size());
  return run;
}

} // namespace

std::string code(StringRef text) {
  if (text.empty())
    return "";
  const std::string line = replaceAll(printable(text), "\n", "\\n");
  const std::string fence = fenceFor(line, 1);
  // A renderer takes one space off each end, if both have one.
  const bool padded = fence.size() > 1 || line.starts_with(' ') || line.ends_with(' ');
  return formatted("{0}{1}{2}{1}{0}", fence, padded ? " " : "", line);
}

std::string prose(StringRef message) {
  std::string result;
  while (!message.empty()) {
    result += takeRun(message, " (");
    if (const auto name = takeQuoted(message)) {
      result += code(*name);
    } else {
      const StringRef word = takeWord(message);
      result += isPlain(word) ? word.str() : code(word);
    }
    result += takeRun(message, closers);
  }
  return result;
}

std::string codeBlock(StringRef text) {
  return formatted("{0}text\n{1}\n{0}\n", fenceFor(text, 3), printable(text.rtrim()));
}

std::string tableRow(const Strings &cells) {
  std::string row = "|";
  for (const std::string &cell : cells)
    row += " " + replaceAll(cell, "|", "\\|") + " |";
  return row + "\n";
}

} // namespace cuspill::markdown
