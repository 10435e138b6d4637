#include "binary/CubinTarget.h"

#include "binary/CubinAttributes.h"

namespace cuspill {
namespace {

/// It is the only place where a cubin says that it is for a family.
char suffixInOptions(StringRef tools, unsigned number) {
  const StringRef rest = tools.split(formatted("-arch sm_{0}", number)).second;
  return rest.starts_with("a") || rest.starts_with("f") ? rest.front() : '\0';
}

bool isArchSpecific(StringRef compatibility) {
  constexpr uint8_t acceleratorId = 0x09;
  return llvm::any_of(attributesIn(compatibility).value_or(std::vector<CubinAttribute>()),
                      [](const auto &each) { return each.id == acceleratorId && each.value == 1; });
}

} // namespace

Target targetOfCubin(const llvm::object::ELF64LE::Ehdr &header, const CubinNotes &notes,
                     unsigned version) {
  namespace elf = llvm::ELF;
  // After the note's header, its owner's name and the version of its own format.
  constexpr size_t virtualArchAt = 26;
  const uint32_t flags = header.e_flags;
  Target target;
  bool specific = false;
  if (header.e_ident[elf::EI_ABIVERSION] <= elf::ELFABIVERSION_CUDA_V1) {
    target.arch.number = flags & 0xff;
    target.ptx.number = (flags >> 16) & 0xff;
    specific = (flags & elf::EF_CUDA_ACCELERATORS_V1) != 0;
    version = version == 0 ? header.e_version.value() : version;
  } else {
    target.arch.number = (flags >> 8) & 0xff;
    if (notes.cuda.size() >= virtualArchAt + 2)
      target.ptx.number = llvm::support::endian::read16le(notes.cuda.begin() + virtualArchAt);
    specific = (flags & elf::EF_CUDA_ACCELERATORS) != 0 || isArchSpecific(notes.compatibility);
  }
  target.arch.suffix =
      specific && target.arch.number >= 90 ? 'a' : suffixInOptions(notes.tools, target.arch.number);
  if (target.ptx.number < 10 || target.ptx.number >= target.arch.number)
    target.ptx = target.arch;
  target.toolkit = formatted("{0}.{1}", version / 10, version % 10);
  return target;
}

} // namespace cuspill
