// Tells the kinds of compiled file apart by their first bytes. Start at formatOf().
#pragma once

#include "support/Text.h"

namespace cuspill {

enum class BinaryFormat : uint8_t {
  None,
  Cubin,
  /// A cubin after its hash, as CuPy's cache stores it.
  CupyCubin,
  Fatbin,
  Ptx,
  LtoIr,
  /// An object file, a shared library or an executable.
  HostElf,
  StaticLibrary,
  /// A static library that has only the paths of its objects.
  ThinLibrary,
  /// Also a wheel, and a conda package.
  Zip,
  /// A tar file, or anything that gzip, bzip2, xz or zstd has compressed.
  Stream,
};

/// formatOf() looks at no more than this.
constexpr size_t sniffedBytes = 16384;
constexpr size_t cupyHashLength = 40;

BinaryFormat formatOf(StringRef bytes);

/// None for anything that is no regular file, or cannot be read.
BinaryFormat formatOfFile(const std::string &path);

} // namespace cuspill
