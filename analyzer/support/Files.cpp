#include "support/Files.h"

#include "support/Log.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <fcntl.h>
#include <filesystem>
#include <mutex>
#include <set>
#include <shared_mutex>
#include <sys/file.h>
#include <unistd.h>

namespace cuspill {

namespace fs = llvm::sys::fs;

namespace {

/// What a process that exits without unwinding must finish or remove first.
struct Unfinished {
  std::shared_mutex writing;
  std::mutex listing;
  std::set<std::string> scratchFolders;
};

Unfinished &unfinished() {
  static auto *const state = new Unfinished; // Other threads may use it while the process exits.
  return *state;
}

void removeFolder(const std::string &folder) {
  std::error_code error;
  std::filesystem::remove_all(folder, error);
  logIfError(error, "cannot remove " + folder);
}

} // namespace

Expected<std::string> readBytes(const std::string &path) {
  constexpr uint64_t mostGiB = 1;
  if (uint64_t size = 0; !fs::file_size(path, size) && size > mostGiB << 30)
    return failure("cannot read {0}: it is larger than {1} GiB", path, mostGiB);
  auto buffer = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false, /*IsVolatile=*/true);
  if (!buffer)
    return failure("cannot read {0}: {1}", path, buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

Expected<std::string> readText(const std::string &path) {
  auto bytes = readBytes(path);
  if (bytes && bytes->starts_with(byteOrderMark))
    bytes->erase(0, byteOrderMark.size());
  return bytes;
}

std::optional<std::string> readIfPresent(const std::string &path) {
  auto bytes = readBytes(path);
  if (bytes)
    return std::move(*bytes);
  if (Error error = bytes.takeError(); fs::is_regular_file(path))
    logIfError(std::move(error), "a file is taken as absent");
  else
    llvm::consumeError(std::move(error)); // The caller expects that it may be absent.
  return std::nullopt;
}

Error writeAtomically(const std::string &path, StringRef contents) {
  const auto cannotWrite = [&](std::error_code error) {
    return failure("cannot write {0}: {1}", path, error.message());
  };
  // A device or a pipe is written in place: a rename would replace it with a file.
  const bool inPlace = exists(path) && !fs::is_regular_file(path);
  const std::string destination = inPlace ? path : resolvePath(path);
  llvm::SmallString<256> written(destination);
  std::shared_lock writing(unfinished().writing, std::defer_lock);
  if (!inPlace) // A pipe may block for ever.
    writing.lock();
  if (!inPlace)
    fs::createUniquePath(destination + ".%%%%%%%%.tmp", written, /*MakeAbsolute=*/false);

  std::error_code error;
  llvm::raw_fd_ostream out(written, error);
  if (error)
    return cannotWrite(error);
  if (const auto permissions = fs::getPermissions(destination); permissions && !inPlace)
    logIfError(fs::setPermissions(written, *permissions), "cannot keep the permissions of " + path);
  out << contents;
  out.close();
  error = out.error();
  out.clear_error();
  if (!error && !inPlace)
    error = fs::rename(written, destination);
  if (error && !inPlace)
    logIfError(fs::remove(written), "cannot remove " + written);
  return error ? cannotWrite(error) : Error::success();
}

bool exists(const std::string &path) { return fs::exists(path); }
bool isFolder(const std::string &path) { return fs::is_directory(path); }
std::string currentFolder() { return resolvePath("."); }
std::string parentOf(StringRef path) { return llvm::sys::path::parent_path(path).str(); }
std::string fileNameOf(StringRef path) { return llvm::sys::path::filename(path).str(); }

std::string joinPath(StringRef folder, StringRef path) {
  if (folder.empty() || path.starts_with('/'))
    return path.str();
  return (folder + (folder.ends_with('/') ? "" : "/") + path).str();
}

std::string resolvePath(StringRef path, StringRef base) {
  std::error_code error;
  const auto absolute = std::filesystem::absolute(joinPath(base, path), error);
  const auto resolved = std::filesystem::weakly_canonical(absolute, error);
  std::string result = error ? absolute.lexically_normal() : resolved;
  if (result.size() > 1 && result.ends_with('/'))
    result.pop_back();
  return result;
}

std::string resolveFolderOf(StringRef path, StringRef base) {
  const std::string joined = joinPath(base, path);
  if (isFolder(joined))
    return resolvePath(joined);
  return joinPath(resolvePath(joinPath(parentOf(joined), ".")), fileNameOf(joined));
}

bool isWithin(StringRef path, StringRef folder) {
  return path.consume_front(folder.rtrim('/')) && (path.empty() || path.starts_with("/"));
}

std::string relativeTo(StringRef path, StringRef folder) {
  if (!isWithin(path, folder) || path == folder)
    return path.str();
  return path.drop_front(folder.rtrim('/').size() + 1).str();
}

std::string rebased(StringRef path, StringRef from, StringRef to) {
  return isWithin(path, from) ? (to + path.drop_front(from.rtrim('/').size())).str() : path.str();
}

const Buffer *findBuffer(llvm::ArrayRef<Buffer> buffers, StringRef path) {
  // Resolving every header's path would take longer than an editor's estimate.
  const auto hasItsName = [&](const Buffer &buffer) {
    return llvm::sys::path::filename(buffer.path) == llvm::sys::path::filename(path);
  };
  if (buffers.empty() || (llvm::none_of(buffers, hasItsName) && !fs::is_symlink_file(path)))
    return nullptr;
  const Buffer *found = std::ranges::find(buffers, resolvePath(path), &Buffer::path);
  return found == buffers.end() ? nullptr : found;
}

std::optional<std::string> currentBytes(llvm::ArrayRef<Buffer> buffers, const std::string &path) {
  const Buffer *buffer = findBuffer(buffers, path);
  return buffer ? buffer->text : readIfPresent(path);
}

std::optional<std::string> findFolderUpward(std::string folder, StringRef name) {
  for (; !folder.empty(); folder = parentOf(folder))
    if (exists(joinPath(folder, name)))
      return folder;
  return std::nullopt;
}

FolderLock::FolderLock(const std::string &folder)
    : descriptor(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor < 0 || flock(descriptor, LOCK_EX) != 0)
    logIfError(llvm::errnoAsErrorCode(), "cannot lock " + folder);
}

FolderLock::~FolderLock() {
  if (descriptor >= 0)
    close(descriptor);
}

Expected<ScratchFolder> ScratchFolder::create() {
  llvm::SmallString<256> path;
  if (const std::error_code error = fs::createUniqueDirectory("cuspill", path))
    return failure("cannot make a temporary folder: {0}; set TMPDIR to a writable one",
                   error.message());
  const std::scoped_lock lock(unfinished().listing);
  return ScratchFolder(*unfinished().scratchFolders.insert(resolvePath(path)).first);
}

ScratchFolder::~ScratchFolder() {
  if (folder.empty())
    return;
  removeFolder(folder);
  const std::scoped_lock lock(unfinished().listing);
  unfinished().scratchFolders.erase(folder);
}

void abandonFiles() {
  unfinished().writing.lock();
  unfinished().listing.lock();
  llvm::for_each(unfinished().scratchFolders, removeFolder);
}

} // namespace cuspill
