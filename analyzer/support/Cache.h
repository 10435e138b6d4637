// The on-disk key-value store behind all of cuspill's caches, and the hash for its keys.
#pragma once

#include "support/Text.h"

#include <optional>
#include <string>

namespace cuspill {

/// A hash of the parts, in hexadecimal.
std::string digest(llvm::ArrayRef<std::string> parts);

/// A program's path, size and modification time, which change when it is replaced.
std::string identityOf(const std::string &program);

/// Values on disk by key, safe to share between processes. It never fails: an entry that is
/// damaged, or could not be written, is a miss.
class Cache {
public:
  /// With no folder the cache is off.
  explicit Cache(std::string folder = "") : folder(std::move(folder)) {}

  static std::string defaultFolder();

  bool enabled() const { return !folder.empty(); }
  std::optional<std::string> get(StringRef key) const;
  void put(StringRef key, StringRef value) const;

  /// Why nothing can be stored; empty if it can, or if the cache is off.
  std::string whyUnwritable() const;

  /// Drops the least recently used entries above the size bound.
  void prune() const;

private:
  std::string pathOf(StringRef key) const;
  std::string folder;
};

} // namespace cuspill
