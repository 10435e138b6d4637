// The old side of a comparison: its records, and what the source tree says about them.
#pragma once

#include "model/Diff.h"
#include "model/Record.h"

#include <set>

namespace cuspill {

/// It holds every fact from the disk and from git that compare() needs, so that compare() is pure.
struct Reference {
  BaselineKind kind = BaselineKind::None;
  /// The file or the revision, as the report names it.
  std::string name;
  Baseline records;
  /// Today's sources whose former selves did not compile. Their kernels are not compared.
  std::set<std::string> incomparable;
  /// The recorded sources that no longer exist.
  std::set<std::string> deletedSources;
  /// Those among them that the run was asked about. Their kernels are reported as removed.
  std::set<std::string> selectedDeletedSources;
  /// The file and the name of each recorded kernel whose file no longer spells that name. Such a
  /// kernel may have moved, even if its source was not compiled in this run.
  std::set<std::pair<std::string, std::string>> vacated;
  /// For a revision, the sorted lines of each of today's files that were edited since.
  std::map<std::string, std::vector<unsigned>> changedLines;
  Remarks remarks;
  /// Today's kernels that have the same figures when they are built with their records' flags.
  std::set<KernelId> indifferentToFlags;
  /// What is left out, besides the results' omissions and the incomparable sources.
  std::set<Omission> omissions;
  /// For a merge, the same for each other parent.
  std::vector<Reference> otherParents;
  /// For a revision, the edits behind `changedLines`.
  std::vector<Hunk> hunks;
  /// For a revision, the edited files that each source includes.
  std::map<std::string, std::set<std::string>> editedHeaders;
};

} // namespace cuspill
