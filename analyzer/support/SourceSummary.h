// A source file's digest and its #include directives, read once for each version of the file.
#pragma once

#include "support/Files.h"

#include <memory>

namespace cuspill {

struct IncludeLine {
  /// Between the quotes or brackets; empty where a macro gives it.
  std::string name;
  bool quoted = false;
  unsigned line = 0;
};

/// Includes those in every branch of an #if, and none in a comment or a string.
std::vector<IncludeLine> includeLinesIn(StringRef text);

/// What the caches need of a source or a header.
struct SourceSummary {
  std::string digest;
  std::vector<IncludeLine> includes;
  /// The names that it asks about with __has_include; an empty one where a macro gives it.
  Strings probed;
  /// Its ctime in nanoseconds. Unlike the mtime, no program can set it.
  int64_t time = 0;
};

/// Null if the file cannot be read. It is read again only if it has changed.
std::shared_ptr<const SourceSummary> summaryOfSource(const std::string &path);

/// Whether the file includes another by an absolute path under the root.
bool includesFromRoot(const std::string &path, StringRef root);

/// The ctime of a file or a folder in nanoseconds, or zero if there is none.
int64_t changeTimeOf(const std::string &path);

} // namespace cuspill
