// File I/O, path manipulation, editor buffers, folder locks and temporary folders.
#pragma once

#include "support/Error.h"

#include <optional>
#include <string>

namespace cuspill {

Expected<std::string> readBytes(const std::string &path);

/// The file's bytes after any UTF-8 byte order mark.
Expected<std::string> readText(const std::string &path);

/// The file's bytes, or nothing. A file that exists but cannot be read is logged.
std::optional<std::string> readIfPresent(const std::string &path);
/// Readers see the old contents or the new, never a part.
Error writeAtomically(const std::string &path, StringRef contents);

bool exists(const std::string &path);
bool isFolder(const std::string &path);
std::string currentFolder();
std::string parentOf(StringRef path);
std::string fileNameOf(StringRef path);
std::string joinPath(StringRef folder, StringRef path);

/// An absolute path with no links or dots in it. The file need not exist.
std::string resolvePath(StringRef path, StringRef base = "");

/// Like resolvePath, but a file that is itself a link keeps its own name and folder, since a
/// compiler looks for quoted includes beside the link.
std::string resolveFolderOf(StringRef path, StringRef base = "");

/// Whether the path is the folder or lies under it, by spelling alone.
bool isWithin(StringRef path, StringRef folder);

/// The path from the folder down, or the path unchanged if it lies elsewhere.
std::string relativeTo(StringRef path, StringRef folder);

/// The same path under another folder, or the path unchanged if it lies elsewhere.
std::string rebased(StringRef path, StringRef from, StringRef to);

/// The nearest of the folder and its ancestors that holds the name.
std::optional<std::string> findFolderUpward(std::string folder, StringRef name);

/// An editor's text of a file that differs on disk, or does not exist there.
struct Buffer {
  /// With links resolved.
  std::string path;
  std::string text;
};
inline auto fields(Buffer &v) { return std::tie(v.path, v.text); }

/// Null if there is none for the file.
const Buffer *findBuffer(llvm::ArrayRef<Buffer> buffers, StringRef path);

/// The file's buffer, else its bytes on disk.
std::optional<std::string> currentBytes(llvm::ArrayRef<Buffer> buffers, const std::string &path);

/// An exclusive lock on a folder between processes, held for the object's lifetime. It creates no
/// file. On a file system without such locks it does nothing.
class FolderLock {
public:
  explicit FolderLock(const std::string &folder);
  FolderLock(const FolderLock &) = delete;
  FolderLock &operator=(const FolderLock &) = delete;
  ~FolderLock();

private:
  int descriptor;
};

/// A private folder under the system's temporary folder, removed with its contents.
class ScratchFolder {
public:
  static Expected<ScratchFolder> create();
  ScratchFolder(ScratchFolder &&other) noexcept : folder(std::exchange(other.folder, {})) {}
  ScratchFolder &operator=(ScratchFolder &&) = delete;
  ~ScratchFolder();

  const std::string &path() const { return folder; }
  std::string file(StringRef name) const { return joinPath(folder, name); }

private:
  explicit ScratchFolder(std::string folder) : folder(std::move(folder)) {}
  std::string folder;
};

/// Prepares an exit that does not unwind. It waits for the atomic writes in progress, blocks any
/// later one, and removes the scratch folders.
void abandonFiles();

} // namespace cuspill
