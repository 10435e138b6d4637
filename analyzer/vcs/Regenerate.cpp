#include "vcs/Regenerate.h"

#include <map>

namespace cuspill {

namespace {

using FilledLines = std::map<StringRef, StringRef>;

bool isFilledIn(StringRef line) {
  return line.count('@') > 1 || line.contains("${") || line.contains("cmakedefine") ||
         line.contains("mesondefine");
}

std::optional<FilledLines> filledLines(StringRef pattern, StringRef generated) {
  const std::vector<StringRef> before = linesOf(pattern.rtrim());
  const std::vector<StringRef> after = linesOf(generated.rtrim());
  if (before.size() != after.size())
    return std::nullopt;
  FilledLines filled;
  for (const auto [line, result] : llvm::zip(before, after))
    if (isFilledIn(line))
      filled[line] = result;
    else if (line != result)
      return std::nullopt;
  return filled;
}

} // namespace

std::optional<std::string> regenerate(StringRef generated, llvm::ArrayRef<std::string> known,
                                      StringRef wanted) {
  for (const std::string &version : known) {
    const auto filled = filledLines(version, generated);
    const std::vector<StringRef> lines = linesOf(wanted);
    if (!filled || llvm::any_of(lines, [&](StringRef line) {
          return isFilledIn(line) && !filled->contains(line);
        }))
      continue;
    std::string text;
    for (const StringRef line : lines)
      text += ((isFilledIn(line) ? filled->at(line) : line) + "\n").str();
    return text;
  }
  return std::nullopt;
}

} // namespace cuspill
