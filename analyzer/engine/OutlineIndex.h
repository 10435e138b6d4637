// Looks up a source line in an outline: its function, its statements and the loops around it. See
// OutlineIndex.
#pragma once

#include "model/Outline.h"

#include <map>
#include <optional>
#include <set>

namespace cuspill {

class OutlineIndex {
public:
  /// What the outline has for one line.
  struct Frame {
    Location location;
    /// Absent for a library's line, and for any line if the outline is empty.
    std::optional<unsigned> function;
    std::vector<const OutlineStatement *> statements;
    /// From the inside out.
    std::vector<const OutlineLoop *> loops;
  };

  /// `authorsFiles` are the file that was compiled, and those that have its lambdas and functors.
  OutlineIndex(Outline outline, std::set<std::string> authorsFiles);

  const Frame &at(const Location &line) const;
  /// The functions that one calls, directly or through others of the outline, and itself.
  std::set<unsigned> reachedFrom(unsigned function) const;

  /// The line of an inlining chain that the author would look at: the innermost one that is in one
  /// of the author's files, or in the function of `loop`. Otherwise it is the innermost in project
  /// code.
  Location authorsLine(llvm::ArrayRef<Location> chain, const Location &loop = {}) const;

  /// The source loop that a branch on this line closes. Null if there is none, as in an asm.
  const OutlineLoop *loopClosedAt(const Location &line) const;

  const Outline outline;

private:
  std::set<std::string> authorsFiles;
  std::multimap<StringRef, unsigned> functionsByFile;
  mutable std::map<Location, Frame> frames;
};

} // namespace cuspill
