#include "estimate/SourceFiles.h"

#include "support/Cache.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

namespace cuspill {
namespace {

class FileInMemory : public llvm::vfs::File {
public:
  FileInMemory(llvm::vfs::Status status, StringRef text) : own(std::move(status)), text(text) {}

  llvm::ErrorOr<llvm::vfs::Status> status() override { return own; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine &name,
                                                               int64_t /*size*/,
                                                               bool /*terminated*/,
                                                               bool /*isVolatile*/) override {
    return llvm::MemoryBuffer::getMemBufferCopy(text, name);
  }
  std::error_code close() override { return {}; }

private:
  llvm::vfs::Status own;
  StringRef text;
};

/// The length of three brackets with only blanks between them, or zero.
size_t tripleAt(StringRef text, size_t start, char bracket) {
  size_t at = start;
  for (int count = 0; count < 3; ++count, ++at) {
    if (count > 0)
      at = text.find_first_not_of(" \t", at);
    if (at >= text.size() || text[at] != bracket)
      return 0;
  }
  return at - start;
}

void joinTriple(std::string &text, size_t start, size_t length) {
  text.replace(start, length, std::string(3, text[start]) + std::string(length - 3, ' '));
}

bool cureSharedInitialiser(std::string &text, size_t offset) {
  const StringRef before = StringRef(text).take_front(offset);
  const size_t start = before.rfind(';') + 1; // zero if there is none
  const size_t keyword = before.rfind("__shared__");
  if (keyword == StringRef::npos || keyword < start)
    return false;
  const size_t lineStart = before.take_front(keyword).rfind('\n') + 1;
  const bool isStatic = before.drop_front(std::max(start, lineStart)).contains("static ");
  text.replace(keyword, StringRef("__shared__").size(), isStatic ? "__SHARED__" : "__STATIC__");
  return true;
}

/// The error is on the pragma's line or on the statement after it.
bool cureUnrollPragma(std::string &text, size_t offset) {
  const StringRef upToLineEnd = StringRef(text).take_front(text.find('\n', offset));
  const size_t word = upToLineEnd.rfind("unroll");
  if (word == StringRef::npos)
    return false;
  const size_t start = upToLineEnd.take_front(word).rfind('\n') + 1;
  const size_t end = std::min(text.find_first_of("\r\n", word), text.size());
  if (!upToLineEnd.slice(start, word).ltrim().starts_with("#"))
    return false;
  text.replace(start, end - start, end - start, ' ');
  return true;
}

} // namespace

void mendLaunchBrackets(std::string &text) {
  for (size_t open = text.find('<'); open != std::string::npos; open = text.find('<', open + 1)) {
    const size_t length = tripleAt(text, open, '<');
    if (length == 0 || StringRef(text).take_front(open).rtrim().ends_with("operator"))
      continue;
    // The closing brackets are the ones before the arguments.
    for (size_t close = open; close < text.size() && text[close] != ';'; ++close) {
      const size_t closeLength = tripleAt(text, close, '>');
      if (closeLength == 0 ||
          !StringRef(text).drop_front(close + closeLength).ltrim().starts_with("("))
        continue;
      joinTriple(text, open, length);
      joinTriple(text, close, closeLength);
      break;
    }
  }
}

SourceFiles::SourceFiles(const EstimateRequest &request)
    : ProxyFileSystem(llvm::vfs::createPhysicalFileSystem()), buffers(request.buffers) {
  std::ignore = getUnderlyingFS().setCurrentWorkingDirectory(request.paths.folder);
}

std::string SourceFiles::absolute(const llvm::Twine &path) const {
  llvm::SmallString<256> result;
  path.toVector(result);
  std::ignore = makeAbsolute(result);
  return result.str().str();
}

llvm::ErrorOr<llvm::vfs::Status> SourceFiles::status(const llvm::Twine &path) {
  auto status = ProxyFileSystem::status(path);
  const std::string name = absolute(path);
  if (const Buffer *buffer = findBuffer(buffers, name)) // its file may never have been saved
    status = llvm::vfs::Status(
        path, {/*Device=*/UINT64_MAX, static_cast<uint64_t>(buffer - buffers.begin())}, {}, 0, 0,
        buffer->text.size(), llvm::sys::fs::file_type::regular_file, llvm::sys::fs::all_read);
  Lookup &lookup = seen.try_emplace(name, Lookup{.path = name}).first->second;
  if (status)
    lookup.found = status->isDirectory() ? Lookup::Found::Folder : Lookup::Found::File;
  return status;
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
SourceFiles::openFileForRead(const llvm::Twine &path) {
  const auto found = status(path);
  if (!found || found->isDirectory())
    return ProxyFileSystem::openFileForRead(path);
  const std::string name = absolute(path);
  if (!contents.contains(name)) {
    auto bytes = currentBytes(buffers, name);
    if (!bytes)
      return ProxyFileSystem::openFileForRead(path); // for its error
    std::string &text = contents[name] = std::move(*bytes);
    seen[name].digest = digest({text});
    mendLaunchBrackets(text);
  }
  const std::string &text = contents[name];
  return std::make_unique<FileInMemory>(llvm::vfs::Status::copyWithNewSize(*found, text.size()),
                                        text);
}

bool SourceFiles::cure(Cure cure, StringRef path, size_t offset) {
  const auto file = contents.find(absolute(path));
  if (file == contents.end())
    return false;
  return cure == Cure::SharedInitialiser ? cureSharedInitialiser(file->second, offset)
                                         : cureUnrollPragma(file->second, offset);
}

std::vector<Lookup> SourceFiles::lookups() const {
  const auto all = llvm::make_second_range(seen);
  return {all.begin(), all.end()};
}

} // namespace cuspill
