// Gives access to the source text that locations refer to.
#pragma once

#include "model/Location.h"

#include <map>

namespace cuspill {

/// The text that locations refer to. It is the disk's, unless what was analysed is something else:
/// staged content, or an editor's buffer. Files are named as in locations.
class Sources {
public:
  Sources() = default;
  explicit Sources(std::string root) : root(std::move(root)) {}

  void replace(const std::string &file, std::string text) { texts[file] = std::move(text); }
  /// From now on only sources, headers and Python files are read. A binary can name any file.
  void readOnlyCode() { onlyCode = true; }

  /// Empty if the file cannot be read.
  StringRef textOf(const std::string &file) const;

  /// Without its line end. The first line keeps its byte order mark, which columns count.
  std::optional<StringRef> lineAt(const Location &location) const;

  /// The column as editors count it: in UTF-16 units, from 1.
  unsigned utf16Column(const Location &location) const;

  /// Just after the name or the character at the location; the line's end if it has no column.
  Location endOfWord(const Location &location) const;

private:
  std::string root;
  bool onlyCode = false;
  mutable std::map<std::string, std::string> texts;
};

} // namespace cuspill
