// Points compile commands at a snapshot's mirror, provides the files that they read there, and
// checks that they read none of today's in their place. Start at rebaseToSnapshot().
#pragma once

#include "engine/Context.h"
#include "model/Snapshot.h"
#include "project/Unit.h"

namespace cuspill {

struct RebasedUnit {
  Unit unit;
  /// Why its compile would not be the snapshot's, to follow "it". Empty if it would.
  std::string obstacle;
};

/// Takes units with real paths. For the work tree it returns them as they are.
std::vector<RebasedUnit> rebaseToSnapshot(const Context &context, std::vector<Unit> units,
                                          const Snapshot &snapshot);

} // namespace cuspill
