// The tables of the HTML page's data that kernels refer to by number: shared values, and the lines
// of source files.
#pragma once

#include "model/Report.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/JSON.h>

#include <set>

namespace cuspill {

/// Numbers distinct values in order of first appearance. Instantiations of one template share most
/// of their values, so this keeps the page small.
class ValuePool {
public:
  size_t numberOf(const llvm::json::Value &value);
  void print(StringRef key, llvm::json::OStream &json) const;

private:
  llvm::StringMap<size_t> numbers;
  std::vector<StringRef> texts;
};

/// Collects the lines that the page shows. A library's are left out, because the project may not be
/// free to pass them on.
class ShownSources {
public:
  explicit ShownSources(const Sources &sources) : sources(sources) {}

  /// The file's number and the line, or null if the place is unknown. The lines around it are
  /// shown.
  llvm::json::Value place(const Location &location);
  /// The first and the last line of the definition that is named there, which are shown.
  llvm::json::Value definitionAt(const Location &location);
  void show(const Location &first, unsigned count);
  void print(StringRef key, llvm::json::OStream &json) const;

private:
  struct File {
    bool isLibrary = false;
    std::vector<StringRef> lines;
    std::set<unsigned> shown;
  };
  File &fileOf(const Location &location);

  const Sources &sources;
  llvm::MapVector<std::string, File, std::map<std::string, unsigned>> files;
  std::map<Location, std::pair<unsigned, unsigned>> definitions;
};

/// A line of source as the page shows it, cut if it is very long.
std::string shownLine(StringRef line);

} // namespace cuspill
