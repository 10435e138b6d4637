// Finds the headers that a compile may read, without running the preprocessor. Start at
// IncludeScan::reachOf().
#pragma once

#include "project/CompileCommand.h"
#include "support/SourceSummary.h"

#include <map>

namespace cuspill {

/// The files that a compile may read, the toolkit's and the system's aside.
struct Reach {
  /// With links resolved, and how many includes away from the source each is.
  std::map<std::string, unsigned> depths;
  /// False if a macro names a header, which could be any.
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
