#pragma once

#include "project/Planner.h"
#include "vcs/Revision.h"

namespace cuspill {

/// The unit as a compile of that source in the revision's folder.
Unit inRevision(Unit unit, const std::string &source, const Revision &revision,
                const Inputs &inputs);

/// A source that is under no version control, such as a unity build's, may name the project's files
/// by paths that lead out of a copy of the tree. It is then replaced by one, beside the copy, whose
/// includes lead into it.
void redirectIncludes(Unit &unit, const std::string &workTree, const std::string &copy);

} // namespace cuspill
