// Points a unit's compile commands at a copy of the tree.
#pragma once

#include "model/Snapshot.h"
#include "project/Inputs.h"
#include "project/Unit.h"

namespace cuspill {

/// The unit as a compile of `source` in the snapshot, which must be a copy.
Unit rebaseToSnapshot(Unit unit, const std::string &source, const Snapshot &snapshot,
                      const Inputs &inputs);

/// A source that is not under version control, such as a unity build's, may include the project's
/// files by paths that lead out of the copy. The result then compiles a stand-in, written beside
/// the copy, whose includes lead into it.
Unit withIncludesRedirected(Unit unit, const std::string &workTree, const Snapshot &snapshot);

} // namespace cuspill
