#include "binary/SpillMarks.h"

#include "binary/Cubin.h"

namespace cuspill {
namespace {

class LineFinder {
public:
  LineFinder(const CubinLines &table, const PathContext &paths,
             llvm::ArrayRef<std::string> spellings)
      : table(table), paths(paths), spellings(spellings) {}

  std::vector<SpillLine> linesAt(const std::string &function, llvm::ArrayRef<uint32_t> offsets) {
    std::map<Location, unsigned> counts;
    for (const uint32_t offset : offsets) {
      const auto row = table.at(function, offset);
      if (!row)
        return {};
      Location location = fileOf(row->file);
      location.line = row->line;
      if (location.known() && !location.file.empty())
        ++counts[location];
    }
    std::vector<SpillLine> lines;
    for (const auto &[location, count] : counts)
      lines.push_back({location, count});
    std::ranges::stable_sort(lines, std::greater(), &SpillLine::instructions);
    return lines;
  }

private:
  /// Recovers a path's original spelling. ptxas keeps the escapes in a path, and treats its last
  /// backslash as a folder separator.
  std::string restored(const std::string &path) const {
    const auto *spelling = llvm::find_if(spellings, [&](StringRef each) {
      return replaceAll(each, "\\", "/") == replaceAll(path, "\\", "/");
    });
    return spelling == spellings.end() ? path : unescaped(*spelling);
  }

  const Location &fileOf(unsigned index) {
    const auto [entry, added] = files.try_emplace(index);
    if (const std::string path = added ? table.pathOf(index) : ""; !path.empty())
      entry->second = paths.locate(restored(path));
    return entry->second;
  }

  const CubinLines &table;
  const PathContext &paths;
  llvm::ArrayRef<std::string> spellings;
  std::map<unsigned, Location> files;
};

} // namespace

std::map<std::string, std::vector<SpillLine>>
readSpillLines(StringRef bytes, const PathContext &paths,
               llvm::ArrayRef<std::string> fileSpellings) {
  Cubin cubin = Cubin::read(bytes);
  std::erase_if(cubin.functions, [](const auto &entry) { return entry.second.spills.empty(); });
  const auto table = cubin.functions.empty() ? std::nullopt : cubin.sourceLines();
  if (!table)
    return {};
  LineFinder finder(*table, paths, fileSpellings);
  std::map<std::string, std::vector<SpillLine>> lines;
  for (const auto &[symbol, function] : cubin.functions)
    lines[symbol] = finder.linesAt(symbol, function.spills);
  return lines;
}

} // namespace cuspill
