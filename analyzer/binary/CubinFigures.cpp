#include "binary/CubinFigures.h"

#include "binary/CubinAttributes.h"
#include "binary/CubinTarget.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELF.h>
#include <llvm/Support/xxhash.h>

namespace cuspill {
namespace {

using Elf = llvm::object::ELF64LEFile;
using Id = CubinAttribute::Id;
using llvm::support::endian::read32le;
using llvm::support::endian::read64le;

constexpr unsigned firstMarkingToolkit = 128;
/// From this architecture an instruction has 16 bytes, and the same fields.
constexpr unsigned firstDecodedArch = 70;
constexpr unsigned instructionBytes = 16;
constexpr uint32_t unknownStack = 0xffffffff;

struct Function {
  StringRef symbol;
  bool kernel = false;
  const Elf::Elf_Shdr *text = nullptr;
  StringRef code;
  StringRef info;
  std::optional<uint64_t> sharedBytes;
  std::optional<uint32_t> registers;
  std::optional<uint32_t> stackBytes;
  uint32_t frameBytes = 0;
  std::vector<const Function *> callees;
};

/// The bytes that ptxas counts for a marked instruction. It also marks moves between kinds of
/// register, and spills to shared memory, and counts neither.
void addSpill(const char *instruction, CubinKernel &kernel) {
  constexpr uint64_t opcodeMask = 0x1ff;
  constexpr uint64_t localStore = 0x187;
  constexpr uint64_t localLoad = 0x183;
  constexpr unsigned widthBit = 9;
  constexpr std::array widths{1, 1, 2, 2, 4, 8, 16, 16};
  const uint64_t opcode = read64le(instruction) & opcodeMask;
  if (opcode != localStore && opcode != localLoad)
    return;
  (opcode == localStore ? kernel.figures.spillStoreBytes : kernel.figures.spillLoadBytes) +=
      widths.at((read64le(instruction + 8) >> widthBit) % widths.size());
  ++kernel.markedSpills;
}

void addBudgets(StringRef code, CubinKernel &kernel) {
  constexpr uint32_t opcodeMask = 0xfff;
  constexpr uint32_t setMaxRegisters = 0x9c8;
  constexpr uint32_t countMask = 0x3ff;
  for (; code.size() >= instructionBytes; code = code.drop_front(instructionBytes))
    if ((read32le(code.begin()) & opcodeMask) == setMaxRegisters)
      kernel.budgets.insert(read32le(code.begin() + 4) & countMask);
}

class Reader {
public:
  explicit Reader(const Elf &elf) : elf(elf) {}

  Expected<CubinFigures> read(bool withFingerprints) {
    auto all = elf.sections();
    auto names = all ? elf.getSectionStringTable(*all) : all.takeError();
    if (!names)
      return names.takeError();
    sections = *all;
    const auto *symbols = std::ranges::find(sections, llvm::ELF::SHT_SYMTAB,
                                            [](auto &section) { return section.sh_type.value(); });
    if (symbols == sections.end())
      return failure("it has no symbol table");
    if (Error error = addFunctions(*symbols))
      return error;
    for (const Elf::Elf_Shdr &section : sections) {
      auto name = elf.getSectionName(section, *names);
      if (Error error = name ? addSection(section, *name) : name.takeError())
        return error;
    }

    result.target = targetOfCubin(elf.getHeader(), notes, 0);
    if (result.target.arch.number < 10)
      return failure("it does not say which GPU it is for");
    for (const Function &function : llvm::make_second_range(functions))
      if (Error error = function.kernel ? addKernel(function, withFingerprints) : Error::success())
        return error;
    // A hand-written cubin names no toolkit, and is loaded as it is.
    if (result.stage == Stage::Final && !isLinked() && newestToolkit != 0)
      result.stage = Stage::BeforeLink;
    result.target = targetOfCubin(elf.getHeader(), notes, newestToolkit);
    return std::move(result);
  }

private:
  bool isLinked() const { return elf.getHeader().e_type != llvm::ELF::ET_REL; }

  Expected<StringRef> contentsOf(const Elf::Elf_Shdr &section) const {
    auto bytes = elf.getSectionContents(section);
    return bytes ? Expected<StringRef>(llvm::toStringRef(*bytes)) : bytes.takeError();
  }

  /// A callee that is compiled for one kernel is in that kernel's section, and is left out.
  Error addFunctions(const Elf::Elf_Shdr &table) {
    constexpr uint8_t entryFlag = 0x10; // STO_CUDA_ENTRY
    auto names = elf.getStringTableForSymtab(table);
    auto symbols = names ? elf.symbols(&table) : names.takeError();
    if (!symbols)
      return symbols.takeError();
    const auto *extended = llvm::find_if(
        sections, [](auto &section) { return section.sh_type == llvm::ELF::SHT_SYMTAB_SHNDX; });
    auto indices = extended == sections.end() ? llvm::ArrayRef<Elf::Elf_Word>()
                                              : elf.getSHNDXTable(*extended, sections);
    if (!indices)
      return indices.takeError();
    for (const auto [index, symbol] : llvm::enumerate(*symbols)) {
      // A hand-written kernel may start after its section's first control word.
      const bool kernel = (symbol.st_other & entryFlag) != 0;
      if (symbol.getType() != llvm::ELF::STT_FUNC || !symbol.isDefined())
        continue;
      auto name = symbol.getName(*names);
      auto text = name ? elf.getSection(symbol, *symbols, *indices) : name.takeError();
      if (!text)
        return text.takeError();
      auto code = *text == nullptr ? StringRef() : contentsOf(**text);
      if (!code)
        return code.takeError();
      if (symbol.st_value != 0 && !kernel) {
        if (name->starts_with("$__internal_") || name->starts_with("$__cuda_"))
          routines[*text].emplace_back(symbol.st_value, symbol.st_size);
      } else if (*text != nullptr) {
        byName[*name] = &(functions[index] = {*name, kernel, *text, *code});
      }
    }
    return Error::success();
  }

  Function *functionAt(uint32_t symbol) {
    const auto found = functions.find(symbol);
    return found == functions.end() ? nullptr : &found->second;
  }

  Error addSection(const Elf::Elf_Shdr &section, StringRef name) {
    // In relocatable code its name has a number, and a device link keeps one for each object.
    if (name.starts_with(".nv_debug_ptx_txt.") && !isLinked())
      name = ".nv_debug_ptx_txt";
    if (name == ".nv_debug_info_reg_sass")
      result.stage = Stage::Debug;
    result.hasLines |= name == ".debug_line" && section.sh_size > 0;
    if (name.consume_front(".nv.shared.") && byName.contains(name))
      byName[name]->sharedBytes = section.sh_size;
    if (!name.starts_with(".nv.info") && !name.starts_with(".note.nv.") &&
        !llvm::is_contained({".nv.callgraph", ".nv.compat", ".nv_debug_ptx_txt"}, name))
      return Error::success();
    auto bytes = contentsOf(section);
    if (!bytes)
      return bytes.takeError();
    for (const auto &[wanted, place] : {std::pair(".note.nv.tkinfo", &notes.tools),
                                        {".note.nv.cuinfo", &notes.cuda},
                                        {".note.nv.cuver", &notes.cuda},
                                        {".nv.compat", &notes.compatibility},
                                        {".nv_debug_ptx_txt", &result.ptxLines}})
      if (name == wanted)
        *place = *bytes;
    if (name == ".nv.info")
      return addCounts(*bytes);
    if (name == ".nv.callgraph")
      addCalls(*bytes);
    else if (name.consume_front(".nv.info.") && byName.contains(name))
      byName[name]->info = *bytes;
    return Error::success();
  }

  /// Each of these attributes has a function's symbol, and then a number.
  Error addCounts(StringRef section) {
    const auto attributes = attributesIn(section);
    if (!attributes)
      return failure("its register counts run past their section's end");
    for (const CubinAttribute &each : *attributes)
      if (Function *function = functionAt(each.word(0))) {
        if (each.id == Id::RegisterCount)
          function->registers = each.word(1);
        else if (each.id == Id::FrameSize)
          function->frameBytes = each.word(1);
        else if (each.id == Id::MinStackSize)
          function->stackBytes = each.word(1);
      }
    return Error::success();
  }

  /// The section has pairs of symbols. The direct calls come first, and a marker ends them.
  void addCalls(StringRef pairs) {
    constexpr uint32_t endOfCalls = 0xfffffffe;
    for (; pairs.size() >= 8 && read32le(pairs.begin() + 4) != endOfCalls; pairs = pairs.substr(8))
      if (Function *caller = functionAt(read32le(pairs.begin())))
        if (const Function *callee = functionAt(read32le(pairs.begin() + 4));
            callee != nullptr && !callee->kernel)
          caller->callees.push_back(callee);
  }

  /// Returns whether all the function's spills are known.
  bool addSpills(const Function &function, CubinKernel &kernel) {
    const auto attributes = attributesIn(function.info).value_or(std::vector<CubinAttribute>());
    const auto version = std::ranges::find(attributes, Id::CudaVersion, &CubinAttribute::id);
    const unsigned toolkit = version == attributes.end() ? 0 : version->word(0);
    newestToolkit = std::max(newestToolkit, toolkit);
    const auto marks = markedSpills(attributes);
    if (!marks || toolkit < firstMarkingToolkit || result.target.arch.number < firstDecodedArch)
      return function.frameBytes == 0 && (!function.kernel || kernel.figures.stackBytes == 0);
    for (const uint32_t offset : *marks) {
      if (function.code.substr(offset).size() < instructionBytes)
        return false;
      if (llvm::none_of(routines[function.text], [&](const auto &routine) {
            return offset - routine.first < routine.second;
          }))
        addSpill(function.code.begin() + offset, kernel);
    }
    return true;
  }

  /// From sm_90 a linked kernel's section starts with the memory that the driver reserves. ptxas
  /// leaves that out of its figure.
  unsigned staticSharedBytes(const Function &function) const {
    constexpr uint64_t reserved = 1024;
    const uint64_t bytes = std::min<uint64_t>(function.sharedBytes.value_or(0), INT32_MAX);
    return bytes -
           (isLinked() && result.target.arch.number >= 90 && bytes >= reserved ? reserved : 0);
  }

  static void addLimits(llvm::ArrayRef<CubinAttribute> attributes, CubinKernel &kernel) {
    for (const CubinAttribute &each : attributes)
      if (each.id == Id::MaxThreads || each.id == Id::RequiredThreads)
        kernel.maxThreads = each.word(0) * std::max(each.word(1), 1U) * std::max(each.word(2), 1U);
      else if (each.id == Id::MaxRegisterCount)
        kernel.cap = each.value;
      else if (each.id == Id::Barriers)
        kernel.figures.barriers = each.value;
  }

  Error addKernel(const Function &function, bool withFingerprint) {
    constexpr unsigned mostRegisters = 255;
    const auto attributes = attributesIn(function.info);
    if (!attributes)
      return failure("the attributes of {0} run past their section's end", function.symbol);
    const uint32_t stack = function.stackBytes.value_or(function.frameBytes);
    // Older cubins have the registers and the barriers in the header of the code's section.
    CubinKernel kernel{
        .symbol = function.symbol.str(),
        .figures = {.registers = function.registers.value_or(function.text->sh_info >> 24),
                    .stackBytes = stack == unknownStack ? function.frameBytes : stack,
                    .sharedBytes = staticSharedBytes(function),
                    .barriers = static_cast<unsigned>(function.text->sh_flags >> 20) & 0x1f},
        .cap = mostRegisters,
        .unboundedStack = stack == unknownStack,
        .mayHaveDynamicShared = function.sharedBytes.has_value() || !isLinked()};
    if (kernel.figures.registers == 0 || kernel.figures.registers > mostRegisters ||
        kernel.figures.stackBytes > INT32_MAX / 2)
      return failure("the registers or the stack of {0} are missing or impossible",
                     function.symbol);
    addLimits(*attributes, kernel);
    const bool hasBudgets =
        std::ranges::count(*attributes, Id::ChangesRegisters, &CubinAttribute::id) > 0;

    llvm::SetVector<const Function *> reached;
    reached.insert(&function);
    uint64_t hash = 0;
    for (size_t at = 0; at < reached.size(); ++at) {
      const Function &each = *reached[at];
      reached.insert_range(each.callees);
      kernel.figures.spillsUnknown |= !addSpills(each, kernel);
      if (hasBudgets)
        addBudgets(each.code, kernel);
      kernel.instructions += each.code.size() / instructionBytes;
      hash += withFingerprint ? llvm::xxh3_64bits(each.code) : 0;
      if (at > 0)
        kernel.callees.push_back(each.symbol.str());
    }
    if (kernel.figures.spillsUnknown) {
      kernel.figures.spillStoreBytes = kernel.figures.spillLoadBytes = 0;
      kernel.markedSpills = 0;
    }
    if (withFingerprint)
      kernel.fingerprint = llvm::utohexstr(hash, /*LowerCase=*/true, 16);
    result.kernels.push_back(std::move(kernel));
    return Error::success();
  }

  const Elf &elf;
  Elf::Elf_Shdr_Range sections;
  /// By the position of its symbol.
  std::map<uint32_t, Function> functions;
  llvm::DenseMap<StringRef, Function *> byName;
  /// The start and the size of each math routine that ptxas has added to a section. It marks their
  /// spills, but does not count them.
  std::map<const Elf::Elf_Shdr *, std::vector<std::pair<uint64_t, uint64_t>>> routines;
  CubinNotes notes;
  unsigned newestToolkit = 0;
  CubinFigures result;
};

std::string withoutSpaces(StringRef line) {
  std::string code = line.split("//").first.str();
  llvm::erase_if(code, llvm::isSpace);
  return code;
}

} // namespace

Expected<CubinFigures> readCubinFigures(StringRef bytes, bool withFingerprints) {
  auto elf = Elf::create(bytes);
  auto figures = elf ? Reader(*elf).read(withFingerprints) : elf.takeError();
  if (!figures)
    return failure("a cubin is damaged or cut off: {0}", llvm::toString(figures.takeError()));
  return figures;
}

bool isAssembledFrom(const CubinFigures &cubin, StringRef ptx) {
  bool any = false;
  for (const StringRef line : llvm::split(cubin.ptxLines, '\0')) {
    const auto [own, rest] = ptx.split('\n');
    ptx = rest;
    const std::string code = withoutSpaces(line);
    if (!code.ends_with(";") || code.starts_with("."))
      continue;
    if (code != withoutSpaces(own))
      return false;
    any = true;
  }
  return any;
}

} // namespace cuspill
