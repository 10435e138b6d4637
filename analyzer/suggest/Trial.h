// Compiles a source with a candidate change, on a patched copy. See TrialSource::measure().
#pragma once

#include "engine/Measure.h"
#include "model/Rewrite.h"

namespace cuspill {

/// A source and the project's files that it reads, read once for many trials.
class TrialSource {
public:
  /// The jobs must outlive it.
  static Expected<TrialSource> read(llvm::ArrayRef<Job> jobs, const Cache &cache);

  /// Whether the edits do not overlap, and are all to files that the copy has and may change.
  bool accepts(const Rewrite &rewrite) const;
  /// Fails if the changed source does not compile. It may run on several threads at once.
  Expected<MeasuredKernels> measure(const Rewrite &rewrite, size_t job) const;

  llvm::ArrayRef<Job> jobs;
  /// For each job, the kernels with no change.
  std::vector<MeasuredKernels> original;
  /// The project's files that the source reads, as the report names them.
  std::map<std::string, std::string> texts;
  /// Those of them that the configuration excludes, which no change may edit.
  std::set<std::string> excluded;

private:
  Cache cache;
  /// Maps each path as the preprocessor spells it to the report's name for the file. A file may
  /// have several spellings.
  std::map<std::string, std::string> spellings;
};

} // namespace cuspill
