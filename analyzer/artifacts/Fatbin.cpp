#include "artifacts/Fatbin.h"

#include <llvm/Support/Endian.h>

#include <climits>
#include <lz4.h>
#include <zstd.h>

namespace cuspill {
namespace {

using llvm::support::ulittle16_t;
using llvm::support::ulittle32_t;
using llvm::support::ulittle64_t;

// NVIDIA does not document these layouts. The tests hold them to cuobjdump.
struct FatbinHeader {
  ulittle32_t magic;
  ulittle16_t version;
  ulittle16_t headerBytes;
  ulittle64_t payloadBytes;
};

struct ImageHeader {
  ulittle16_t kind;
  ulittle16_t version;
  ulittle32_t headerBytes;
  ulittle64_t payloadBytes;
  ulittle32_t compressedBytes;
  /// Where an OptionsHeader is, or zero. Offsets start at this header.
  ulittle32_t optionsHeaderAt;
  ulittle32_t codeVersion;
  ulittle32_t arch;
  ulittle64_t name;
  ulittle64_t flags;
  ulittle64_t obfuscationKey;
  ulittle64_t unpackedBytes;
};

struct OptionsHeader {
  ulittle32_t at;
  ulittle32_t bytes;
};

constexpr uint32_t fatbinMagic = 0xBA55ED50;

template <class Header> const Header *headerIn(StringRef bytes) {
  return bytes.size() < sizeof(Header) ? nullptr : reinterpret_cast<const Header *>(bytes.begin());
}

template <class Header> bool fitsIn(const Header *header, StringRef bytes) {
  return header != nullptr && header->headerBytes >= sizeof(Header) &&
         header->headerBytes <= bytes.size() &&
         header->payloadBytes <= bytes.size() - header->headerBytes;
}

/// Absent for a kind that has no code of its own, such as an index.
std::optional<Image::Kind> kindOf(const ImageHeader &header) {
  switch (header.kind) {
  case 1:
    return Image::Kind::Ptx;
  case 2:
    return Image::Kind::Cubin;
  case 8:
    return Image::Kind::LtoIr;
  default:
    return std::nullopt;
  }
}

Image imageOf(const ImageHeader &header, Image::Kind kind, StringRef bytes) {
  constexpr uint64_t lz4Flag = 0x2000;
  constexpr uint64_t zstdFlag = 0x8000;
  constexpr uint64_t archSpecificFlag = 0x100000;
  constexpr uint64_t familySpecificFlag = 0x200000;
  Image image{.kind = kind,
              .arch = {header.arch},
              .stored = bytes.substr(header.headerBytes, header.payloadBytes)};
  if ((header.flags & (archSpecificFlag | familySpecificFlag)) != 0)
    image.arch.suffix = (header.flags & archSpecificFlag) != 0 ? 'a' : 'f';
  if ((header.flags & (lz4Flag | zstdFlag)) != 0) {
    image.compression =
        (header.flags & lz4Flag) != 0 ? Image::Compression::Lz4 : Image::Compression::Zstd;
    image.stored = image.stored.take_front(header.compressedBytes);
    image.unpackedBytes = header.unpackedBytes;
  }
  const StringRef whole = bytes.take_front(header.headerBytes);
  if (const auto *options = headerIn<OptionsHeader>(whole.substr(header.optionsHeaderAt));
      options != nullptr && header.optionsHeaderAt != 0 && kind == Image::Kind::Ptx)
    image.options = whole.substr(options->at, options->bytes);
  return image;
}

Expected<DeviceModule> moduleIn(StringRef bytes) {
  DeviceModule module;
  while (!bytes.empty()) {
    const auto *header = headerIn<ImageHeader>(bytes);
    if (!fitsIn(header, bytes))
      return failure("a fatbin is damaged: one of its images runs past its end");
    if (const auto kind = kindOf(*header))
      module.images.push_back(imageOf(*header, *kind, bytes));
    bytes = bytes.drop_front(header->headerBytes + header->payloadBytes);
  }
  return module;
}

bool decompress(const Image &image, llvm::MutableArrayRef<char> into) {
  if (image.compression == Image::Compression::Zstd)
    return ZSTD_decompress(into.data(), into.size(), image.stored.begin(), image.stored.size()) ==
           into.size();
  return std::max(image.stored.size(), into.size()) <= INT_MAX &&
         std::cmp_equal(LZ4_decompress_safe(image.stored.begin(), into.data(),
                                            static_cast<int>(image.stored.size()),
                                            static_cast<int>(into.size())),
                        into.size());
}

} // namespace

Expected<std::vector<DeviceModule>> readFatbins(StringRef bytes) {
  std::vector<DeviceModule> modules;
  // A linker pads between them.
  for (bytes = bytes.ltrim('\0'); !bytes.empty(); bytes = bytes.ltrim('\0')) {
    const auto *header = headerIn<FatbinHeader>(bytes);
    if (header != nullptr && header->magic != fatbinMagic)
      return failure("a fatbin is damaged: it does not start as one");
    if (!fitsIn(header, bytes))
      return failure("a fatbin is cut off");
    auto module = moduleIn(bytes.substr(header->headerBytes, header->payloadBytes));
    if (!module)
      return module.takeError();
    modules.push_back(std::move(*module));
    bytes = bytes.drop_front(header->headerBytes + header->payloadBytes);
  }
  return modules;
}

Expected<std::unique_ptr<llvm::MemoryBuffer>> unpackImage(const Image &image,
                                                          UnpackBudget &budget) {
  std::unique_ptr<llvm::WritableMemoryBuffer> unpacked;
  if (image.compression != Image::Compression::None) {
    if (Error error = budget.spend(image.unpackedBytes, image.unpackedBytes))
      return error;
    unpacked = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(image.unpackedBytes);
    if (!unpacked)
      return failure("there is no memory to unpack its code for {0}", image.arch.name());
    if (!decompress(image, unpacked->getBuffer()))
      return failure("its compressed code for {0} is damaged", image.arch.name());
  }
  const StringRef contents = unpacked ? unpacked->getMemBufferRef().getBuffer() : image.stored;
  if (image.kind == Image::Kind::Ptx)
    return llvm::MemoryBuffer::getMemBufferCopy(contents.split('\0').first);
  if (unpacked)
    return std::unique_ptr<llvm::MemoryBuffer>(std::move(unpacked));
  return llvm::MemoryBuffer::getMemBuffer(contents, "", /*RequiresNullTerminator=*/false);
}

} // namespace cuspill
