// Reads fatbins: the containers in which nvcc stores a source's code for each GPU. Start at
// readFatbins().
#pragma once

#include "artifacts/Limits.h"
#include "model/Target.h"

#include <llvm/Support/MemoryBuffer.h>

namespace cuspill {

/// One build of a module. It refers to the file's bytes.
struct Image {
  enum class Kind : uint8_t { Cubin, Ptx, LtoIr };
  enum class Compression : uint8_t { None, Lz4, Zstd };

  Kind kind = Kind::Cubin;
  /// Its number is zero outside a fatbin, where only the contents tell.
  Arch arch;
  StringRef stored;
  Compression compression = Compression::None;
  uint64_t unpackedBytes = 0;
  /// For PTX, the options with which the driver assembles it.
  StringRef options;
};

/// The device code of one source, or of one device link.
struct DeviceModule {
  /// The way to it inside the file, such as "lib/libk.a:k.o". Empty if it is the file's own.
  std::string member;
  std::vector<Image> images;
};

/// A file or a section has one fatbin after another.
Expected<std::vector<DeviceModule>> readFatbins(StringRef bytes);

/// The image's contents, which for PTX have no padding.
Expected<std::unique_ptr<llvm::MemoryBuffer>> unpackImage(const Image &image, UnpackBudget &budget);

} // namespace cuspill
