#include "artifacts/Formats.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/FileSystem.h>

#include <fstream>

namespace cuspill {
namespace {

bool isElf(StringRef bytes) { return bytes.starts_with(llvm::ELF::ElfMagic); }

bool isCubin(StringRef bytes) {
  constexpr size_t machineAt = offsetof(llvm::ELF::Elf64_Ehdr, e_machine);
  return isElf(bytes) && bytes.size() >= machineAt + 2 &&
         llvm::support::endian::read16le(bytes.begin() + machineAt) == llvm::ELF::EM_CUDA;
}

/// PTX starts with its .version, after any comments.
bool isPtx(StringRef text) {
  text.consume_front(byteOrderMark);
  for (text = text.ltrim(); text.starts_with("//") || text.starts_with("/*"); text = text.ltrim())
    text = text.split(text.starts_with("//") ? "\n" : "*/").second;
  return text.consume_front(".version") && !text.ltrim().empty() &&
         llvm::isDigit(text.ltrim().front());
}

bool isStream(StringRef bytes) {
  constexpr size_t tarMagicAt = 257;
  return bytes.starts_with("\x1F\x8B\x08") || bytes.starts_with("\x28\xB5\x2F\xFD") ||
         bytes.starts_with("\xFD\x37zXZ") ||
         (bytes.starts_with("BZh") && bytes.substr(4).starts_with("1AY&SY")) ||
         (bytes.substr(tarMagicAt).starts_with("ustar") &&
          bytes.take_front(tarMagicAt).contains('\0'));
}

} // namespace

BinaryFormat formatOf(StringRef bytes) {
  bytes = bytes.take_front(sniffedBytes);
  if (isElf(bytes))
    return isCubin(bytes) ? BinaryFormat::Cubin : BinaryFormat::HostElf;
  if (isCubin(bytes.substr(cupyHashLength)) &&
      llvm::all_of(bytes.take_front(cupyHashLength), llvm::isHexDigit))
    return BinaryFormat::CupyCubin;
  for (const auto &[magic, format] : {std::pair("\x50\xED\x55\xBA", BinaryFormat::Fatbin),
                                      {"\xED\x43\x4E\x7F", BinaryFormat::LtoIr},
                                      {"!<arch>\n", BinaryFormat::StaticLibrary},
                                      {"!<thin>\n", BinaryFormat::ThinLibrary},
                                      {"PK\x03\x04", BinaryFormat::Zip}})
    if (bytes.starts_with(magic))
      return format;
  if (isStream(bytes))
    return BinaryFormat::Stream;
  return isPtx(bytes) ? BinaryFormat::Ptx : BinaryFormat::None;
}

BinaryFormat formatOfFile(const std::string &path) {
  if (!llvm::sys::fs::is_regular_file(path))
    return BinaryFormat::None;
  std::string head(sniffedBytes, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(head.data(), sniffedBytes);
  return formatOf(StringRef(head).take_front(file.gcount()));
}

} // namespace cuspill
