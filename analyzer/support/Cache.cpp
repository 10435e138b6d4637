#include "support/Cache.h"

#include "support/Archive.h"
#include "support/Files.h"
#include "support/Log.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/Compression.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace cuspill {
namespace {

constexpr uint64_t sizeBoundBytes = uint64_t{2} << 30;
constexpr size_t digestLength = 32;

struct Entry {
  uint64_t size = 0;
  std::string compressed;
};
auto fields(Entry &entry) { return std::tie(entry.size, entry.compressed); }

/// A file is the digest of its key and body, followed by the body: a packed Entry.
Expected<std::string> decode(StringRef key, StringRef file) {
  const std::string body = file.substr(digestLength).str();
  const auto entry =
      file.starts_with(digest({key.str(), body})) ? unpack<Entry>(body) : std::nullopt;
  if (!entry)
    return failure("it is damaged");
  llvm::SmallVector<uint8_t, 0> value;
  if (Error error = llvm::compression::zstd::decompress(
          llvm::arrayRefFromStringRef(entry->compressed), value, entry->size))
    return error;
  return llvm::toStringRef(value).str();
}

} // namespace

std::string digest(llvm::ArrayRef<std::string> parts) {
  llvm::BLAKE3 hasher;
  for (const std::string &part : parts) {
    hasher.update(std::to_string(part.size()) + ":");
    hasher.update(part);
  }
  return llvm::toHex(hasher.final<digestLength / 2>(), /*LowerCase=*/true);
}

std::string identityOf(const std::string &program) {
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(program, status))
    return program;
  return formatted("{0}:{1}:{2}", program, status.getSize(),
                   status.getLastModificationTime().time_since_epoch().count());
}

std::string Cache::defaultFolder() {
  llvm::SmallString<256> base;
  return llvm::sys::path::cache_directory(base) ? joinPath(base, "cuspill") : "";
}

// pruneCache touches only files with this prefix.
std::string Cache::pathOf(StringRef key) const {
  return joinPath(folder, "llvmcache-" + key.str());
}

std::optional<std::string> Cache::get(StringRef key) const {
  if (!enabled())
    return std::nullopt;
  const auto bytes = readIfPresent(pathOf(key));
  return bytes ? valueOrLog(decode(key, *bytes), "ignoring the cache entry " + pathOf(key))
               : std::nullopt;
}

void Cache::put(StringRef key, StringRef value) const {
  if (!enabled() ||
      logIfError(llvm::sys::fs::create_directories(folder), "cannot create the cache " + folder))
    return;
  llvm::SmallVector<uint8_t, 0> compressed;
  llvm::compression::zstd::compress(llvm::arrayRefFromStringRef(value), compressed,
                                    llvm::compression::zstd::BestSpeedCompression);
  const std::string body = pack(Entry{value.size(), llvm::toStringRef(compressed).str()});
  logIfError(writeAtomically(pathOf(key), digest({key.str(), body}) + body),
             "cannot store a cache entry");
}

std::string Cache::whyUnwritable() const {
  if (!enabled())
    return "";
  std::error_code error = llvm::sys::fs::create_directories(folder);
  if (!error)
    error = llvm::sys::fs::access(joinPath(folder, "."), llvm::sys::fs::AccessMode::Write);
  return error ? error.message() : "";
}

void Cache::prune() const {
  llvm::CachePruningPolicy policy;
  policy.MaxSizeBytes = sizeBoundBytes;
  policy.Expiration = std::chrono::days(30);
  if (enabled())
    llvm::pruneCache(folder, policy);
}

} // namespace cuspill
