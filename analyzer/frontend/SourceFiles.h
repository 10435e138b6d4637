#pragma once

#include "frontend/NvccCompat.h"
#include "worker/Estimator.h"

#include <llvm/Support/VirtualFileSystem.h>

#include <map>

namespace cuspill {

/// The disk and the buffers as Clang sees them. It notes every lookup, and mends what only nvcc
/// accepts, keeping every line and column where it is.
class SourceFiles : public llvm::vfs::ProxyFileSystem {
public:
  /// What Clang is told to compile. It only includes the request's source, so that a paused parse
  /// can go on with another.
  static constexpr const char *entry = "/cuspill-entry.cu";

  /// The request must outlive it.
  explicit SourceFiles(const EstimateRequest &request);

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &path) override;

  /// Applies the cure near a byte of a file that was read; false if there is nothing to mend there.
  bool fixUp(FixupKind kind, StringRef path, size_t offset);

  std::vector<Lookup> lookups() const;

  /// Whether the lexer, having read up to there, is where the parse can pause. If so, the text up
  /// to there is fixed from now on.
  bool freezeUpTo(const char *position);
  /// Puts the rest of the present request's text after that, if all before it is still the same.
  bool adoptRequest();

private:
  std::string absolute(const llvm::Twine &path) const;

  std::optional<std::string> bytesOf(const std::string &key) const;
  /// The text is null if the file cannot be read.
  std::string *load(const std::string &name);

  const EstimateRequest &request;
  /// The file in which the parse can pause. Its text has room to grow.
  struct {
    std::string key;
    std::string *text = nullptr;
    size_t afterIncludes = 0;
    size_t frozen = 0;
  } pausable;
  std::map<std::string, Lookup> seen;
  std::map<std::string, std::string> contents;
};

} // namespace cuspill
