#pragma once

#include "model/Kernel.h"
#include "model/Rewrite.h"
#include "project/Job.h"
#include "support/Cache.h"

#include <map>

namespace cuspill {

/// The kernels of a source on one target, by signature. They have only what ptxas tells.
using Measured = std::map<std::string, TargetFacts>;

/// A source, read once, that is compiled with changes on a copy.
class Subject {
public:
  /// The jobs must outlive it.
  static Expected<Subject> read(llvm::ArrayRef<Job> jobs, const Cache &cache);

  /// Whether the edits fit together, and are all to files that the copy has.
  bool accepts(const Rewrite &rewrite) const;
  /// Fails where the changed source does not compile. May run on several threads.
  Expected<Measured> measure(const Rewrite &rewrite, size_t job) const;

  llvm::ArrayRef<Job> jobs;
  /// With no change, for each job.
  std::vector<Measured> original;
  /// The project's files that the source reads, as the report names them.
  std::map<std::string, std::string> texts;

private:
  Error copyTo(const std::string &root, const Rewrite &rewrite) const;

  Cache cache;
  /// As the preprocessor spells them, from the root: a file may have several names.
  std::map<std::string, std::string> spellings;
};

} // namespace cuspill
