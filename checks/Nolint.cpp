#include "checks/Nolint.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

/// With no list, or one that is not closed, a directive stands for every check.
bool names(StringRef afterDirective, StringRef check) {
  if (!afterDirective.consume_front("(") || !afterDirective.contains(')'))
    return true;
  return llvm::any_of(llvm::split(afterDirective.split(')').first, ','),
                      [&](StringRef glob) { return matchesWildcard(glob.trim(), check); });
}

bool hasDirective(StringRef line, StringRef directive, StringRef check) {
  for (size_t at = line.find("NOLINT"); at != StringRef::npos; at = line.find("NOLINT", at + 1)) {
    const StringRef word = line.substr(at).take_while(llvm::isAlpha);
    if (word == directive && names(line.substr(at + word.size()), check))
      return true;
  }
  return false;
}

} // namespace

bool isSilenced(StringRef text, unsigned line, StringRef check) {
  if (!text.contains("NOLINT"))
    return false;
  const std::vector<StringRef> lines = linesOf(text);
  if (line == 0 || line > lines.size())
    return false;
  if (hasDirective(lines[line - 1], "NOLINT", check) ||
      (line > 1 && hasDirective(lines[line - 2], "NOLINTNEXTLINE", check)))
    return true;
  unsigned open = 0;
  for (const StringRef earlier : llvm::ArrayRef(lines).take_front(line - 1)) {
    open += hasDirective(earlier, "NOLINTBEGIN", check) ? 1 : 0;
    open -= open > 0 && hasDirective(earlier, "NOLINTEND", check) ? 1 : 0;
  }
  // A block that never ends silences nothing.
  return open > 0 && llvm::any_of(llvm::drop_begin(lines, line - 1), [&](StringRef later) {
           return hasDirective(later, "NOLINTEND", check);
         });
}

} // namespace cuspill
