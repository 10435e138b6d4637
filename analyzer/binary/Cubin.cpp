#include "binary/Cubin.h"

#include "binary/CubinAttributes.h"
#include "support/Log.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugLine.h>
#include <llvm/Object/ELF.h>

namespace cuspill {
namespace {

using LineTable = llvm::DWARFDebugLine::LineTable;
/// Unlike LLVM's ObjectFile, which aborts on some damage, this returns every error.
using Elf = llvm::object::ELF64LEFile;

/// Logs a read error instead of failing: a damaged cubin only loses its spill lines.
template <class Value> std::optional<Value> readable(Expected<Value> part) {
  return valueOrLog(std::move(part), "cannot read part of a cubin, so spill lines may be missing");
}

/// The payloads of a .nv.info section's attributes with that id, or none if it is damaged.
std::vector<StringRef> payloadsIn(StringRef section, CubinAttribute::Id wanted) {
  std::vector<StringRef> payloads;
  for (const CubinAttribute &each : attributesIn(section).value_or(std::vector<CubinAttribute>()))
    if (each.id == wanted)
      payloads.push_back(each.payload);
  return payloads;
}

std::vector<uint32_t> markedOffsets(StringRef section) {
  return markedSpills(attributesIn(section).value_or(std::vector<CubinAttribute>()))
      .value_or(std::vector<uint32_t>());
}

/// After four bytes, one record has the start and the size of all parameters, and one for each
/// parameter has its position and its offset.
std::map<unsigned, unsigned> parameterOffsets(StringRef section) {

  const auto field = [](StringRef payload, size_t offset) -> unsigned {
    return payload.size() < offset + 2 ? 0
                                       : llvm::support::endian::read16le(payload.begin() + offset);
  };
  std::map<unsigned, unsigned> positions;
  for (const StringRef bank : payloadsIn(section, CubinAttribute::ParameterBank)) {
    for (const StringRef parameter : payloadsIn(section, CubinAttribute::Parameter))
      positions[field(bank, 4) + field(parameter, 6)] = field(parameter, 4) + 1;
    positions[field(bank, 4) + field(bank, 6)] = 0;
  }
  return positions;
}

/// Maps each function to the place in a line table where its sequence's address is relocated.
using Relocations = std::map<std::string, uint64_t>;

template <class Relocation>
void addRelocations(const Elf &elf, const Elf::Elf_Shdr &section, Relocations &relocations) {
  const auto *symbols = readable(elf.getSection(section.sh_link)).value_or(nullptr);
  const auto entries = readable(elf.getSectionContentsAsArray<Relocation>(section));
  if (symbols == nullptr || !entries)
    return;
  const StringRef names = readable(elf.getStringTableForSymtab(*symbols)).value_or("");
  for (const Relocation &entry : *entries)
    if (const auto *symbol = readable(elf.getRelocationSymbol(entry, symbols)).value_or(nullptr))
      relocations[readable(symbol->getName(names)).value_or("").str()] = entry.r_offset;
}

Elf::Elf_Shdr_Range sectionsOf(const Elf &elf) {
  return readable(elf.sections()).value_or(Elf::Elf_Shdr_Range());
}

StringRef nameOf(const Elf &elf, const Elf::Elf_Shdr &section) {
  return readable(elf.getSectionName(section)).value_or("");
}

StringRef contentsOf(const Elf &elf, const Elf::Elf_Shdr &section) {
  return llvm::toStringRef(
      readable(elf.getSectionContents(section)).value_or(llvm::ArrayRef<uint8_t>()));
}

void addFunctions(const Elf &elf, const Elf::Elf_Shdr &table,
                  std::map<std::string, Cubin::Function> &functions) {
  constexpr uint8_t entryFlag = 0x10; // STO_CUDA_ENTRY
  const StringRef names = readable(elf.getStringTableForSymtab(table)).value_or("");
  const auto symbols = readable(elf.symbols(&table)).value_or(Elf::Elf_Sym_Range());
  for (const auto [index, symbol] : llvm::enumerate(symbols))
    if (symbol.getType() == llvm::ELF::STT_FUNC && symbol.isDefined() && symbol.st_value == 0) {
      Cubin::Function &function = functions[readable(symbol.getName(names)).value_or("").str()];
      function.index = index;
      function.kernel = (symbol.st_other & entryFlag) != 0;
    }
}

} // namespace

struct CubinLines::Table {
  /// The rows refer to these bytes.
  std::string bytes;
  /// Every function's code starts at address zero, so each is given a range of its own, as a linker
  /// would. These are the ranges' starts.
  std::map<std::string, uint64_t> starts;
  /// A linked cubin has one for each of its objects.
  std::vector<LineTable> units;
  /// A row's file has its unit's position in the bits above these.
  static constexpr unsigned fileBits = 16;
};

std::optional<CubinLines::Row> CubinLines::at(const std::string &function, uint32_t offset) const {
  const auto start = table->starts.find(function);
  if (start == table->starts.end())
    return std::nullopt;
  for (const auto [unit, rows] : llvm::enumerate(table->units))
    if (const uint32_t row = rows.lookupAddress(
            {start->second + offset, llvm::object::SectionedAddress::UndefSection});
        row != rows.UnknownRowIndex)
      return Row{static_cast<unsigned>(unit << Table::fileBits) + rows.Rows[row].File,
                 rows.Rows[row].Line};
  return std::nullopt;
}

Strings CubinLines::paths() const {
  Strings all;
  for (const auto [unit, rows] : llvm::enumerate(table->units))
    for (size_t file = 1; file <= rows.Prologue.FileNames.size(); ++file)
      all.push_back(pathOf((unit << Table::fileBits) + file));
  return all;
}

std::string CubinLines::pathOf(unsigned file) const {
  std::string path;
  if (const unsigned unit = file >> Table::fileBits; unit < table->units.size())
    table->units[unit].getFileNameByIndex(
        file % (1U << Table::fileBits), "",
        llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, path);
  return path;
}

std::string Cubin::forNvdisasm() const {

  constexpr uint32_t refused = 255;
  std::string copy = bytes.str();
  const auto elf = readable(Elf::create(bytes));
  for (const Elf::Elf_Shdr &section : elf ? sectionsOf(*elf) : Elf::Elf_Shdr_Range())
    if (nameOf(*elf, section) == ".nv.info")
      // The function's symbol comes before the count.
      for (const StringRef record :
           payloadsIn(contentsOf(*elf, section), CubinAttribute::RegisterCount))
        if (record.size() == 8 && llvm::support::endian::read32le(record.begin() + 4) == refused)
          llvm::support::endian::write32le(&copy[record.begin() + 4 - bytes.begin()], refused - 1);
  return copy;
}

Cubin Cubin::read(StringRef bytes) {
  Cubin cubin;
  const auto elf = bytes.empty() ? std::nullopt : readable(Elf::create(bytes));
  if (!elf)
    return cubin;
  cubin.bytes = bytes;
  for (const auto &section : sectionsOf(*elf)) {
    if (section.sh_type == llvm::ELF::SHT_SYMTAB) {
      addFunctions(*elf, section, cubin.functions);
    } else if (StringRef name = nameOf(*elf, section); name.consume_front(".nv.info.")) {
      Function &function = cubin.functions[name.str()];
      function.spills = markedOffsets(contentsOf(*elf, section));
      function.parameters = parameterOffsets(contentsOf(*elf, section));
    }
  }
  return cubin;
}

std::optional<CubinLines> Cubin::linesIn(StringRef section) const {
  const auto elf = bytes.empty() ? std::nullopt : readable(Elf::create(bytes));
  if (!elf)
    return std::nullopt;
  auto table = std::make_shared<CubinLines::Table>();
  Relocations relocations;
  for (const auto &header : sectionsOf(*elf)) {
    const StringRef name = nameOf(*elf, header);
    if (name == section)
      table->bytes = contentsOf(*elf, header);
    else if (name == ".rel" + section.str())
      addRelocations<Elf::Elf_Rel>(*elf, header, relocations);
    else if (name == ".rela" + section.str())
      addRelocations<Elf::Elf_Rela>(*elf, header, relocations);
  }
  if (table->bytes.empty())
    return std::nullopt;
  for (const auto &[symbol, offset] : relocations) {
    if (offset > table->bytes.size() || table->bytes.size() - offset < sizeof(uint64_t))
      continue;
    const uint64_t start = (table->starts.size() + 1) << 32;
    table->starts[symbol] = start;
    llvm::support::endian::write64le(&table->bytes[offset], start);
  }

  // The reader warns of NVIDIA's extension to the table's prologue, and carries on.
  const auto ignore = [](llvm::Error error) {
    logIfError(std::move(error), "a cubin's line table");
  };
  const auto context = llvm::DWARFContext::create({}, 8, /*isLittleEndian=*/true, ignore, ignore);
  llvm::DWARFDataExtractor data(table->bytes, /*IsLittleEndian=*/true, 8);
  for (uint64_t at = 0; data.isValidOffset(at);) {
    const uint64_t start = at;
    LineTable rows;
    if (logIfError(rows.parse(data, &at, *context, nullptr, ignore),
                   "cannot read a cubin's line table") ||
        at <= start)
      break;
    table->units.push_back(std::move(rows));
  }
  if (table->units.empty())
    return std::nullopt;
  CubinLines lines;
  lines.table = std::move(table);
  return lines;
}

} // namespace cuspill
