// What a compile depends on: the files that it read, and those whose absence it relied on. The
// cache, the hook and the comparison with a revision all decide by this one value.
#pragma once

#include "project/Job.h"
#include "support/PathResolver.h"

#include <set>

namespace cuspill {

/// The paths are absolute, and spelt as the preprocessor would spell them.
struct Dependencies {
  Strings read;
  /// Where __has_include has looked.
  Strings probed;
  /// Where a file would be found under the name of one that was read, whether or not one is there.
  Strings rivals;
  /// False if a macro names a header that __has_include looks for.
  bool complete = true;
  /// A file includes another by its absolute path in the root, as every checkout would.
  bool pinnedToRoot = false;

  /// The positions of the resolver's watched paths whose change may change the compile.
  std::set<unsigned> watchedBy(PathResolver &resolver) const;
};

/// Derives the rest from the files that the job's preprocessor has read.
Dependencies dependenciesFrom(const Job &job, Strings read);

} // namespace cuspill
