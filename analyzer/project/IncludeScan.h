// Follows #include lines without preprocessing, to find all that a compile could read. It may find
// too much, and runs no program. Start at IncludeScan::add().
#pragma once

#include "project/CompileCommand.h"
#include "support/PathResolver.h"
#include "support/SourceSummary.h"

namespace cuspill {

/// The include graph of the sources that share one search path, without the toolkit's headers.
class IncludeScan {
public:
  /// One place where a directive may find its file.
  struct Candidate {
    /// The includer's folder, or one of the search path.
    StringRef folder;
    std::string path;
  };
  enum class Directive : uint8_t { Include, HasInclude };
  /// Receives each directive's candidates before the scan looks at them. If it returns true, the
  /// file with the directive is marked.
  using Observer = std::function<bool(llvm::ArrayRef<Candidate>, Directive)>;

  /// The resolver and the buffers must outlive it.
  IncludeScan(const CompileCommand &command, PathResolver &resolver, llvm::ArrayRef<Buffer> buffers,
              Observer observer);

  /// Scans a source and all that it may include. Returns its number.
  size_t add(const std::string &source);

  /// For each file's number, how many includes away the nearest marked file is, counting that
  /// file's own directive. Zero if there is none.
  std::vector<unsigned> distancesToMarked() const { return distancesTo(&Node::marked); }
  /// The same for the files in which a macro names a header, which could be any.
  std::vector<unsigned> distancesToComputed() const { return distancesTo(&Node::computed); }
  bool hasComputed() const;
  /// With their folders resolved.
  Strings files() const;

private:
  struct Node {
    std::string path;
    std::vector<size_t> includers;
    bool marked = false;
    bool computed = false;
  };
  struct Found {
    std::vector<size_t> nodes;
    bool marks = false;
  };

  size_t nodeFor(StringRef path);
  /// Scans the files that have been found but not yet read.
  void finish();
  void scan(size_t node);
  void follow(size_t node, StringRef folder, StringRef name, Directive directive);
  std::vector<unsigned> distancesTo(bool Node::*flag) const;

  PathResolver &resolver;
  llvm::ArrayRef<Buffer> buffers;
  Observer observer;
  std::string workingFolder;
  Strings searchPath;
  Strings forcedIncludes;
  std::vector<Node> nodes;
  size_t scanned = 0;
  llvm::StringMap<size_t> numbers;
  llvm::StringMap<Found> lookups;
};

} // namespace cuspill
