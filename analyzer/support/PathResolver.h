// Resolves many absolute paths with one lstat() for each distinct component, and says which of
// some watched paths a resolution passes through. See PathResolver::resolve().
#pragma once

#include "support/Text.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>

namespace cuspill {

/// It remembers what it has seen of the disk, so it serves one run. It is not safe for threads.
class PathResolver {
public:
  enum class Kind : uint8_t { Missing, File, Folder };
  struct Resolved {
    /// With no links or dots in it.
    std::string path;
    Kind kind = Kind::Missing;
    /// The positions of the watched paths that are the file, a folder above it or a link on the
    /// way.
    llvm::SmallVector<unsigned, 2> watched;
  };

  /// The watched paths need not exist. Only their last component may be a link. A watched
  /// template, such as config.h.in, stands for every file called config.h too.
  explicit PathResolver(llvm::ArrayRef<std::string> paths = {});

  /// The reference stays valid as long as the resolver.
  const Resolved &resolve(StringRef path) { return resolve(path, 0); }
  /// The path with only its folder resolved. It does not look at the file.
  std::string inResolvedFolder(StringRef path);

  /// False if that watched path is a real folder, under which most paths are missing anyway.
  bool watchesPathToFile(unsigned position) const { return !watchedFolders[position]; }

private:
  const Resolved &resolve(StringRef path, unsigned links);
  Resolved step(StringRef path, unsigned links);

  llvm::StringMap<unsigned> watched;
  llvm::StringMap<unsigned> generatedNames;
  std::vector<bool> watchedFolders;
  llvm::StringMap<Resolved> known;
};

/// The target of a symbolic link as it is spelt, or nothing if the path is no link.
std::optional<std::string> linkTargetOf(const std::string &path);

/// The number of links after which a path is taken to be a loop, as in Linux.
constexpr unsigned mostLinks = 40;

} // namespace cuspill
