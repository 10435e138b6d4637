#include "report/HtmlPools.h"

#include "report/Excerpt.h"
#include "report/ReviewLocation.h"
#include "support/Files.h"

namespace cuspill {

size_t ValuePool::numberOf(const llvm::json::Value &value) {
  const auto [entry, added] = numbers.try_emplace(formatted("{0}", value), texts.size());
  if (added)
    texts.push_back(entry->first());
  return entry->second;
}

void ValuePool::print(StringRef key, llvm::json::OStream &json) const {
  json.attributeArray(key, [&] {
    for (const StringRef text : texts)
      json.rawValue(text);
  });
}

ShownSources::File &ShownSources::fileOf(const Location &location) {
  const auto [entry, added] = files.try_emplace(location.file, File{location.library});
  if (added && !location.library) {
    StringRef contents = sources.textOf(location.file);
    contents.consume_front(byteOrderMark);
    entry->second.lines = linesOf(contents);
  }
  return entry->second;
}

void ShownSources::show(const Location &first, unsigned count) {
  File &file = fileOf(first);
  for (unsigned line = std::max(first.line, 1U);
       line < first.line + count && line <= file.lines.size(); ++line)
    file.shown.insert(line);
}

llvm::json::Value ShownSources::place(const Location &location) {
  constexpr unsigned around = 2;
  if (!location.known())
    return nullptr;
  const unsigned first = std::max(location.line, around + 1) - around;
  show({location.file, first, 0, location.library}, location.line + around + 1 - first);
  return llvm::json::Array{files.find(location.file) - files.begin(), location.line};
}

llvm::json::Value ShownSources::definitionAt(const Location &location) {
  const auto [entry, added] = definitions.try_emplace(location);
  auto &[first, last] = entry->second;
  if (added && location.known()) {
    entry->second = extentOf(fileOf(location).lines, location.line);
    show({location.file, first, 0, location.library}, last + 1 - first);
  }
  return llvm::json::Array{first, last};
}

void ShownSources::print(StringRef key, llvm::json::OStream &json) const {
  json.attributeArray(key, [&] {
    for (const auto &[path, file] : files) {
      llvm::json::Object lines;
      for (const unsigned number : file.shown)
        lines[std::to_string(number)] = shownLine(file.lines[number - 1]);
      json.value(llvm::json::Object{
          {"path", printable(isInProject({path, 1, 0, file.isLibrary}) ? path : fileNameOf(path))},
          {"missing", file.lines.empty() && !file.isLibrary},
          {"lines", std::move(lines)}});
    }
  });
}

std::string shownLine(StringRef line) {
  constexpr size_t mostBytes = 400;
  return printable(line.take_front(mostBytes).str() + (line.size() > mostBytes ? " ..." : ""));
}

} // namespace cuspill
