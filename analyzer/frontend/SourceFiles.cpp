#include "frontend/SourceFiles.h"

#include "support/Cache.h"
#include "support/Log.h"
#include "support/SourceSummary.h"

#include <llvm/Support/MemoryBuffer.h>

namespace cuspill {
namespace {

/// The spaces after the pausable file's text, which let a longer text replace it in place.
constexpr size_t paddingBytes = size_t{64} << 10;

/// The offset just after the last #include that comes before any device code.
size_t endOfLeadingIncludes(StringRef text) {
  const StringRef head =
      text.take_front(std::min(text.find("__global__"), text.find("__device__")));
  size_t end = 0;
  for (const StringRef line : linesOf(head))
    if (StringRef rest = line.ltrim();
        rest.consume_front("#") && rest.ltrim().starts_with("include"))
      end = line.end() - text.begin();
  return end;
}

class FileInMemory : public llvm::vfs::File {
public:
  FileInMemory(llvm::vfs::Status status, StringRef text) : own(std::move(status)), text(text) {}

  llvm::ErrorOr<llvm::vfs::Status> status() override { return own; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine &name,
                                                               int64_t /*size*/,
                                                               bool /*terminated*/,
                                                               bool /*isVolatile*/) override {
    return llvm::MemoryBuffer::getMemBuffer(text, name.str());
  }
  std::error_code close() override { return {}; }

private:
  llvm::vfs::Status own;
  StringRef text;
};

} // namespace

SourceFiles::SourceFiles(const std::string &folder, SourceInput input)
    : ProxyFileSystem(llvm::vfs::createPhysicalFileSystem()), input(std::move(input)) {
  logIfError(getUnderlyingFS().setCurrentWorkingDirectory(folder), "cannot enter " + folder);
}

std::string SourceFiles::absolute(const llvm::Twine &path) const {
  llvm::SmallString<256> result;
  path.toVector(result);
  logIfError(makeAbsolute(result), "cannot resolve " + path);
  return result.str().str();
}

std::optional<std::string> SourceFiles::bytesOf(const std::string &key) const {
  if (key != entry)
    return currentBytes(input.buffers, key);
  return formatted(StringRef(input.source).contains('"') ? ";\n#include <{0}>\n"
                                                         : ";\n#include \"{0}\"\n",
                   input.source);
}

void SourceFiles::prepare(const std::string &key, std::string &text) {
  applyUnconditionalFixups(text);
  Impersonation level = std::min(disguise.level, impersonationThatAffects(text));
  // A framework's configuration would take Clang for the GCC 4.2 that it claims to be.
  if (level == Impersonation::NvccWithGcc && parentOf(key) != parentOf(input.source))
    level = readsNvccMacro(text) ? Impersonation::Nvcc : Impersonation::None;
  if (level != Impersonation::None && !disguise.paths->locate(key).library) {
    cuspill::impersonate(level, text);
    disguise.applied = std::max(disguise.applied, level);
  }
}

void SourceFiles::impersonate(Impersonation level, const PathContext &libraries) {
  disguise = {.level = level, .paths = &libraries};
}

bool SourceFiles::impersonateLess() {
  if (disguise.applied == Impersonation::None)
    return false;
  impersonate(disguise.applied == Impersonation::NvccWithGcc ? Impersonation::Nvcc
                                                             : Impersonation::None,
              *disguise.paths);
  contents.clear();
  pausable = {};
  return true;
}

std::string *SourceFiles::load(const std::string &name) {
  const Buffer *buffer = findBuffer(input.buffers, name);
  const std::string &key = buffer ? buffer->path : name;
  if (!contents.contains(key) || buffer != nullptr) {
    auto bytes = bytesOf(key);
    if (!bytes)
      return nullptr;
    if (name != entry)
      seen[name] = {name, Lookup::Found::File, digest({*bytes})};
    if (contents.try_emplace(key, std::move(*bytes)).second)
      prepare(key, contents[key]);
  }
  std::string &text = contents[key];
  if (pausable.text == nullptr && (input.buffers.empty() ? name == entry : buffer != nullptr)) {
    pausable = {key, &text, name == entry ? 0 : endOfLeadingIncludes(text)};
    text += '\n' + std::string(paddingBytes, ' ');
  }
  return &text;
}

llvm::ErrorOr<llvm::vfs::Status> SourceFiles::status(const llvm::Twine &path) {
  const std::string name = absolute(path);
  // A buffer's file may never have been saved.
  if (const Buffer *buffer = findBuffer(input.buffers, name); buffer != nullptr || name == entry)
    return llvm::vfs::Status(
        path, {/*Device=*/UINT64_MAX, llvm::hash_value(buffer ? buffer->path : name)}, {}, 0, 0,
        load(name)->size(), llvm::sys::fs::file_type::regular_file, llvm::sys::fs::all_read);
  auto status = ProxyFileSystem::status(path);
  Lookup &lookup = seen.try_emplace(name, Lookup{.path = name}).first->second;
  if (status)
    lookup.found = status->isDirectory() ? Lookup::Found::Folder : Lookup::Found::File;
  return status;
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
SourceFiles::openFileForRead(const llvm::Twine &path) {
  const auto found = status(path);
  const std::string *text = found && !found->isDirectory() ? load(absolute(path)) : nullptr;
  if (text == nullptr)
    return ProxyFileSystem::openFileForRead(path); // This fails with the right error code.
  return std::make_unique<FileInMemory>(llvm::vfs::Status::copyWithNewSize(*found, text->size()),
                                        *text);
}

bool SourceFiles::freezeUpTo(const char *position) {
  if (pausable.text == nullptr ||
      std::less_equal()(position, pausable.text->data() + pausable.afterIncludes) ||
      std::greater()(position, pausable.text->data() + pausable.text->size()))
    return false;
  // The lexer may have read this many more bytes of the line to find the token's end.
  constexpr size_t lookahead = 4;
  const size_t end = position - pausable.text->data();
  pausable.frozen = std::min(pausable.text->find('\n', end) + 1, end + lookahead);
  return true;
}

bool SourceFiles::adopt(SourceInput next) {
  const auto decline = [](StringRef path, StringRef reason) {
    vlog("cannot resume the paused parse: {0} {1}", path, reason);
    return false;
  };
  input = std::move(next);
  auto bytes = bytesOf(pausable.key);
  if (!bytes)
    return decline(pausable.key, "cannot be read");
  if (bytes->size() >= pausable.text->size())
    return decline(pausable.key, "has grown too much");
  const std::string now = digest({*bytes});
  prepare(pausable.key, *bytes += '\n');
  if (bytes->compare(0, pausable.frozen, *pausable.text, 0, pausable.frozen) != 0)
    return decline(pausable.key, "has changed before the pause");
  for (auto &[name, lookup] : seen)
    if (!lookup.digest.empty() && fileNameOf(name) == fileNameOf(pausable.key) &&
        resolvePath(name) == pausable.key)
      lookup.digest = now;
    else if (!stillHolds(lookup, input.buffers))
      return decline(name, "has changed");
  bytes->resize(pausable.text->size(), ' ');
  // The lexer points into the text, so it must not be reallocated.
  std::ranges::copy(*bytes, pausable.text->begin());
  return true;
}

bool stillHolds(const Lookup &lookup, llvm::ArrayRef<Buffer> buffers) {
  if (const Buffer *buffer = findBuffer(buffers, lookup.path))
    return digest({buffer->text}) == lookup.digest;
  if (lookup.found != Lookup::Found::File)
    return lookup.found == Lookup::Found::Folder ? isFolder(lookup.path) : !exists(lookup.path);
  const auto summary = summaryOfSource(lookup.path);
  return summary && (lookup.digest.empty() || summary->digest == lookup.digest);
}

bool SourceFiles::fixUp(FixupKind kind, StringRef path, size_t offset) {
  const Buffer *buffer = findBuffer(input.buffers, absolute(path));
  const auto file = contents.find(buffer ? buffer->path : absolute(path));
  return file != contents.end() && applyFixup(kind, file->second, offset);
}

std::vector<Lookup> SourceFiles::lookups() const {
  const auto all = llvm::make_second_range(seen);
  return {all.begin(), all.end()};
}

} // namespace cuspill
