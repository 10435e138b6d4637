// Finds the headers that a compile may read, without running the preprocessor. Start at
// IncludeScan::reachOf().
#pragma once

#include "project/CompileCommand.h"
#include "support/SourceSummary.h"

#include <map>

namespace cuspill {

/// The files that a compile may read, apart from toolkit and system headers.
struct Reach {
  /// Each file's include depth below the source, by its path with links resolved.
  std::map<std::string, unsigned> depths;
  /// False if an #include uses a macro, which could name any header.
  bool complete = true;

  /// The depth of the file, or of the nearest one in the folder.
  std::optional<unsigned> depthOf(StringRef path) const;
};

/// Follows #include lines without preprocessing: it may find too much, and runs no program.
class IncludeScan {
public:
  explicit IncludeScan(llvm::ArrayRef<Buffer> buffers = {}) : buffers(buffers) {}

  Reach reachOf(const CompileCommand &command);

private:
  const std::vector<IncludeLine> &linesIn(const std::string &file);
  /// With links resolved; empty if there is no such file.
  const std::string &fileAt(const std::string &path);

  llvm::ArrayRef<Buffer> buffers;
  std::map<std::string, std::vector<IncludeLine>> lines;
  std::map<std::string, std::string> files;
};

} // namespace cuspill
