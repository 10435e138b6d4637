// The file system as Clang sees it: the editor's buffers over the disk, with NvccCompat's fixups
// applied. It records every lookup, and can replace the text under a paused lexer as
// worker/EstimateService.h describes. Start at SourceFiles.
#pragma once

#include "frontend/Lookup.h"
#include "frontend/NvccCompat.h"
#include "frontend/SourceInput.h"
#include "model/Location.h"

#include <llvm/Support/VirtualFileSystem.h>

#include <map>

namespace cuspill {

class SourceFiles : public llvm::vfs::ProxyFileSystem {
public:
  /// The main file that Clang is given. It exists only here, and includes the input's source.
  static constexpr const char *entry = "/cuspill-entry.cu";

  /// Relative paths start from `folder`.
  SourceFiles(const std::string &folder, SourceInput input);

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &path) override;

  /// Applies a fixup near a byte offset of a file that was read. Returns false if it does not
  /// apply.
  bool fixUp(FixupKind kind, StringRef path, size_t offset);

  /// It applies to each file that is read from now on, and is not a library's.
  void impersonate(Impersonation level, const PathContext &libraries);
  /// Goes one level below the highest that has changed a file, and reverts every fixup. Returns
  /// false if there is none.
  bool impersonateLess();

  const SourceInput &currentInput() const { return input; }
  std::vector<Lookup> lookups() const;

  /// Whether the parse can pause with the lexer at this position. If so, the text that the lexer
  /// has read is frozen.
  bool freezeUpTo(const char *position);
  /// Replaces the input after freezeUpTo(). If it returns false, the parse must not continue.
  bool adopt(SourceInput next);

private:
  std::string absolute(const llvm::Twine &path) const;

  std::optional<std::string> bytesOf(const std::string &key) const;
  /// Returns the text with its fixups, or null if the file cannot be read.
  std::string *load(const std::string &name);
  void prepare(const std::string &key, std::string &text);

  SourceInput input;
  struct {
    Impersonation level = Impersonation::None;
    Impersonation applied = Impersonation::None;
    const PathContext *paths = nullptr;
  } disguise;
  /// The file in which the parse can pause.
  struct {
    std::string key;
    std::string *text = nullptr;
    /// The parse pauses at the first token after this offset.
    size_t afterIncludes = 0;
    /// The length of the prefix that an adopted text must share.
    size_t frozen = 0;
  } pausable;
  std::map<std::string, Lookup> seen;
  /// The texts that were read, by a buffer's own path or else by the path that Clang asked for.
  std::map<std::string, std::string> contents;
};

} // namespace cuspill
