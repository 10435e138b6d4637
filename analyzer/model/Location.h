#pragma once

#include "support/Text.h"

#include <compare>
#include <string>
#include <tuple>

namespace cuspill {

struct Location {
  /// Relative to the project's root if the file lies under it, else absolute.
  std::string file;
  unsigned line = 0;
  /// In bytes, from 1; zero if only the line is known.
  unsigned column = 0;
  /// In a toolkit or system header, which the author cannot change.
  bool library = false;

  bool known() const { return line != 0; }
  bool sameLine(const Location &other) const { return line == other.line && file == other.file; }
  auto operator<=>(const Location &) const = default;
};
inline auto fields(Location &v) { return std::tie(v.file, v.line, v.column, v.library); }

/// Sorts, the author's files first, and keeps the first place on each line that is known.
void keepDistinctLines(std::vector<Location> &locations);

/// Turns the paths that a compiler prints into locations.
struct PathContext {
  std::string root;
  /// What a relative path starts from.
  std::string folder;
  Strings libraryFolders;

  /// The file's location, with no line yet.
  Location locate(StringRef path) const;
};
inline auto fields(PathContext &v) { return std::tie(v.root, v.folder, v.libraryFolders); }

} // namespace cuspill
