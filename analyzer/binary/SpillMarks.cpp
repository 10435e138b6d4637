#include "binary/SpillMarks.h"

#include "support/Log.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugLine.h>
#include <llvm/Object/ELF.h>
#include <llvm/Support/DataExtractor.h>

namespace cuspill {
namespace {

using LineTable = llvm::DWARFDebugLine::LineTable;
/// Unlike LLVM's ObjectFile, which aborts on some damage, this returns every error.
using Elf = llvm::object::ELF64LEFile;

/// Logs a read error instead of failing: a damaged cubin only loses its spill lines.
template <class Value> std::optional<Value> readable(Expected<Value> part) {
  return valueOrLog(std::move(part), "cannot read part of a cubin, so spill lines may be missing");
}

/// The code offsets that a .nv.info section marks as spills. A record is a format byte, an id byte
/// and two bytes that for format 4 give the size of a payload.
std::vector<uint32_t> markedOffsets(StringRef section) {
  constexpr uint8_t sizedFormat = 0x04;
  constexpr uint8_t annotationsId = 0x55;
  constexpr uint32_t spillKind = 1;
  const llvm::DataExtractor data(section, /*IsLittleEndian=*/true, 8);
  std::vector<uint32_t> offsets;
  for (uint64_t at = 0; data.isValidOffsetForDataOfSize(at, 4);) {
    const uint8_t format = data.getU8(&at);
    const uint8_t id = data.getU8(&at);
    const uint16_t size = data.getU16(&at);
    if (format != sizedFormat)
      continue;
    const uint64_t end = at + size;
    if (end > section.size() || (id == annotationsId && size % 8 != 0))
      return {};
    while (id == annotationsId && at < end) {
      if (data.getU32(&at) != spillKind)
        return {}; // another kind may have another length
      offsets.push_back(data.getU32(&at));
    }
    at = end;
  }
  return offsets;
}

struct Cubin {
  std::map<std::string, std::vector<uint32_t>> marks;
  std::string debugLine;
  /// Each function's line sequence starts at a relocated address: its place in .debug_line.
  std::map<std::string, uint64_t> relocations;
};

template <class Relocation>
void addRelocations(const Elf &elf, const Elf::Elf_Shdr &section, Cubin &cubin) {
  const auto *symbols = readable(elf.getSection(section.sh_link)).value_or(nullptr);
  const auto entries = readable(elf.getSectionContentsAsArray<Relocation>(section));
  if (symbols == nullptr || !entries)
    return;
  const StringRef names = readable(elf.getStringTableForSymtab(*symbols)).value_or("");
  for (const Relocation &entry : *entries)
    if (const auto *symbol = readable(elf.getRelocationSymbol(entry, symbols)).value_or(nullptr))
      cubin.relocations[readable(symbol->getName(names)).value_or("").str()] = entry.r_offset;
}

Cubin readSections(const Elf &elf) {
  Cubin cubin;
  for (const auto &section : readable(elf.sections()).value_or(Elf::Elf_Shdr_Range())) {
    StringRef name = readable(elf.getSectionName(section)).value_or("");
    const auto contents = [&] {
      return llvm::toStringRef(
          readable(elf.getSectionContents(section)).value_or(llvm::ArrayRef<uint8_t>()));
    };
    if (name == ".debug_line") {
      cubin.debugLine = contents();
    } else if (name == ".rel.debug_line") {
      addRelocations<Elf::Elf_Rel>(elf, section, cubin);
    } else if (name == ".rela.debug_line") {
      addRelocations<Elf::Elf_Rela>(elf, section, cubin);
    } else if (name.consume_front(".nv.info.")) {
      if (auto offsets = markedOffsets(contents()); !offsets.empty())
        cubin.marks[name.str()] = std::move(offsets);
    }
  }
  return cubin;
}

/// Every function's code starts at address zero. This gives each a range of its own, as a linker
/// would, and returns where each starts.
std::map<std::string, uint64_t> relocate(Cubin &cubin) {
  std::map<std::string, uint64_t> starts;
  for (const auto &[symbol, offset] : cubin.relocations) {
    if (offset > cubin.debugLine.size() || cubin.debugLine.size() - offset < sizeof(uint64_t))
      continue;
    const uint64_t start = (starts.size() + 1) << 32;
    starts[symbol] = start;
    llvm::support::endian::write64le(&cubin.debugLine[offset], start);
  }
  return starts;
}

class LineFinder {
public:
  LineFinder(const LineTable &table, const PathContext &paths,
             llvm::ArrayRef<std::string> spellings)
      : table(table), paths(paths), spellings(spellings) {}

  std::vector<SpillLine> linesAt(uint64_t start, llvm::ArrayRef<uint32_t> offsets) {
    std::map<Location, unsigned> counts;
    for (const uint32_t offset : offsets) {
      const uint32_t row =
          table.lookupAddress({start + offset, llvm::object::SectionedAddress::UndefSection});
      if (row == table.UnknownRowIndex)
        return {};
      Location location = fileOf(table.Rows[row].File);
      location.line = table.Rows[row].Line;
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
    std::string path;
    if (added &&
        table.getFileNameByIndex(
            index, "", llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, path))
      entry->second = paths.locate(restored(path));
    return entry->second;
  }

  const LineTable &table;
  const PathContext &paths;
  llvm::ArrayRef<std::string> spellings;
  std::map<unsigned, Location> files;
};

} // namespace

std::map<std::string, std::vector<SpillLine>>
readSpillLines(StringRef bytes, const PathContext &paths,
               llvm::ArrayRef<std::string> fileSpellings) {
  const auto elf = bytes.empty() ? std::nullopt : readable(Elf::create(bytes));
  if (!elf)
    return {};
  Cubin cubin = readSections(*elf);
  if (cubin.marks.empty())
    return {};
  const auto starts = relocate(cubin);

  // The reader warns of NVIDIA's extension to the table's prologue, and carries on.
  const auto ignore = [](llvm::Error error) {
    logIfError(std::move(error), "a cubin's line table");
  };
  const auto context = llvm::DWARFContext::create({}, 8, /*isLittleEndian=*/true, ignore, ignore);
  llvm::DWARFDataExtractor data(cubin.debugLine, /*IsLittleEndian=*/true, 8);
  LineTable table;
  uint64_t at = 0;
  if (logIfError(table.parse(data, &at, *context, nullptr, ignore),
                 "cannot read a cubin's line table"))
    return {};

  LineFinder finder(table, paths, fileSpellings);
  std::map<std::string, std::vector<SpillLine>> lines;
  for (const auto &[symbol, offsets] : cubin.marks)
    if (const auto start = starts.find(symbol); start != starts.end())
      lines[symbol] = finder.linesAt(start->second, offsets);
  return lines;
}

} // namespace cuspill
