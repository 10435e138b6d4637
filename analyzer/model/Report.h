#pragma once

#include "model/Finding.h"
#include "model/Sources.h"
#include "model/Suggestion.h"

#include <array>

namespace cuspill {

/// One row of the comparison with a baseline.
struct Change {
  /// In the order in which they are shown.
  enum class Status : uint8_t { Worse, New, Improved, Changed, Removed };
  struct Side {
    ResourceUsage figures;
    std::optional<Occupancy> occupancy;
  };

  Status status = Status::Changed;
  std::string kernel;
  std::string source;
  Target target;
  std::optional<Side> before;
  std::optional<Side> after;
  /// How the toolkit or flags differ from the baseline's, if they do.
  std::string mismatch;
};

inline StringRef nameOf(Change::Status status) {
  constexpr std::array names{"worse", "new", "improved", "changed", "removed"};
  return names.at(static_cast<size_t>(status));
}

struct BaselineSummary {
  /// The file or revision.
  std::string name;
  std::vector<Change> changes;
  /// Findings left out because the baseline has them too.
  unsigned knownFindings = 0;
  bool isRevision = false;
};

/// What a part of a run hands to `cuspill merge`, beside its problems, notices and changes.
struct Shard {
  /// From 1.
  unsigned index = 1;
  unsigned count = 1;
  /// The same in all the parts of one run.
  std::string run;
  bool showKnown = false;
  /// As they are before they are summarised.
  std::vector<Kernel> kernels;
  std::vector<Finding> findings;
  /// The baseline's kernels that have moved here from another source, as "source name".
  Strings movedHere;
};

/// All that a run has to say.
struct Report {
  /// What relative paths start from.
  std::string root;
  Sources sources;
  /// How many files were analysed.
  unsigned files = 0;
  std::vector<Kernel> kernels;
  std::vector<Finding> findings;
  std::vector<Problem> problems;
  /// Choices made for the user, and limits of the figures.
  Strings notices;
  std::optional<BaselineSummary> baseline;
  std::optional<Shard> shard;
  /// Absent unless they were searched for.
  std::optional<std::vector<Suggestion>> suggestions;
};

} // namespace cuspill
