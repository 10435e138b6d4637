// Source locations, and the conversion of compiler paths to locations.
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

/// Sorts the locations, project files first. Drops unknown ones, and all but the first on each
/// line.
void keepDistinctLines(std::vector<Location> &locations);

/// Turns the paths that a compiler prints into locations.
struct PathContext {
  std::string root;
  /// What a relative path starts from.
  std::string folder;
  Strings libraryFolders;
  /// If the root is in a snapshot's mirror, the folder that stands for "/" there.
  std::string mirror;

  /// The file's location, with no line yet.
  Location locate(StringRef path) const;
  /// The path that a path in the mirror stands for. Any other is unchanged.
  std::string real(StringRef path) const;
  /// A message with real paths in place of the mirror's.
  std::string withoutMirror(StringRef text) const;
  /// The text with marks in place of the root and the mirror, for a cache that checkouts share.
  std::string portable(StringRef text) const;
  /// The reverse of portable().
  std::string local(StringRef text) const;
};
inline auto fields(PathContext &v) {
  return std::tie(v.root, v.folder, v.libraryFolders, v.mirror);
}

} // namespace cuspill
