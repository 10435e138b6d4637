#include "model/Sources.h"

#include "support/FileKinds.h"
#include "support/Files.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/FileSystem.h>

namespace cuspill {
namespace {

bool isCode(const std::string &path) {
  return (isSource(path) || isHeader(path) || path.ends_with(".py")) &&
         llvm::sys::fs::is_regular_file(path);
}

} // namespace

StringRef Sources::textOf(const std::string &file) const {
  const auto [entry, added] = texts.try_emplace(file);
  if (added && (!onlyCode || isCode(resolvePath(file, root))))
    entry->second = readIfPresent(joinPath(root, file)).value_or("");
  return entry->second;
}

std::optional<StringRef> Sources::lineAt(const Location &location) const {
  const std::vector<StringRef> lines = linesOf(textOf(location.file));
  if (!location.known() || location.line > lines.size())
    return std::nullopt;
  return lines[location.line - 1];
}

unsigned Sources::utf16Column(const Location &location) const {
  const unsigned column = std::max(location.column, 1U);
  const auto line = lineAt(location);
  if (!line)
    return column;
  StringRef head = line->take_front(column - 1);
  head.consume_front(byteOrderMark);
  llvm::SmallVector<llvm::UTF16> units;
  llvm::convertUTF8ToUTF16String(validUtf8(head), units);
  return units.size() + 1;
}

Location Sources::endOfWord(const Location &location) const {
  const StringRef line = lineAt(location).value_or("");
  const auto inName = [](char c) { return llvm::isAlnum(c) || c == '_' || !llvm::isASCII(c); };
  Location end = location;
  if (location.column == 0)
    end.column = line.rtrim().size() + 1;
  else
    end.column += std::max<size_t>(line.substr(location.column - 1).take_while(inName).size(), 1);
  return end;
}

} // namespace cuspill
