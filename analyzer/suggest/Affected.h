// Finds every compile that reads the files that a change edits. Start at affectedBy().
#pragma once

#include "engine/Plan.h"

namespace cuspill {

struct AffectedCompiles {
  /// It has the unit that the change was found in, and the others with the build's own targets.
  Plan plan;
  /// The sources that may read the files too, and are not in the plan.
  std::set<std::string> unchecked;
};

/// `files` are as the report names them. If there are more than `most` other compiles, all of those
/// are left unchecked.
AffectedCompiles affectedBy(const Context &context, const Plan &plan, const Unit &own,
                            const std::set<std::string> &files, size_t most);

} // namespace cuspill
