// Reads only the entries of a large baseline that a run needs, since parsing all of its YAML would
// take longer than compiling a source. Start at BaselineIndex::open().
#pragma once

#include "model/Record.h"
#include "model/Results.h"
#include "model/Snapshot.h"

namespace cuspill {

class BaselineIndex {
public:
  /// A file that is small, or is not laid out as cuspill writes it, is parsed whole at once.
  static Expected<BaselineIndex> open(const std::string &path, const Snapshot &snapshot);

  /// The records that a comparison of these results can need: those of their sources, those of the
  /// sources for which `alsoWanted` holds, and those that a new kernel may have come from.
  Expected<Baseline>
  recordsFor(const Results &results,
             llvm::function_ref<bool(const std::string &source)> alsoWanted) const;

private:
  /// The lines of one element of `sources`.
  struct Entry {
    std::string source;
    size_t begin = 0;
    size_t end = 0;
  };

  bool findEntries();
  StringRef textOf(const Entry &entry) const {
    return StringRef(text).slice(entry.begin, entry.end);
  }
  Expected<Baseline> parse(const std::vector<bool> &wanted) const;

  std::string path;
  std::string text;
  std::vector<Entry> entries;
  std::optional<Baseline> whole;
};

} // namespace cuspill
