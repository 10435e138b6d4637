#pragma once

#include "estimate/Estimator.h"

#include <llvm/Support/VirtualFileSystem.h>

#include <map>

namespace cuspill {

/// A construct that nvcc accepts and Clang rejects, and that an edit in memory can get around.
enum class Cure : uint8_t {
  /// A __shared__ variable with a constructor, such as cuda::barrier.
  SharedInitialiser,
  /// An unroll pragma before something that is no loop, or with a count that is not positive.
  UnrollPragma,
};

/// The disk and the buffers as Clang sees them. It notes every lookup, and mends what only nvcc
/// accepts, keeping every line and column where it is.
class SourceFiles : public llvm::vfs::ProxyFileSystem {
public:
  explicit SourceFiles(const EstimateRequest &request);

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &path) override;

  /// Applies the cure near a byte of a file that was read; false if there is nothing to mend there.
  bool cure(Cure cure, StringRef path, size_t offset);

  std::vector<Lookup> lookups() const;

private:
  std::string absolute(const llvm::Twine &path) const;

  llvm::ArrayRef<Buffer> buffers;
  std::map<std::string, Lookup> seen;
  std::map<std::string, std::string> contents;
};

/// Joins launch brackets that are spelt with spaces, as in `k << <1, 32>> >()`.
void mendLaunchBrackets(std::string &text);

} // namespace cuspill
