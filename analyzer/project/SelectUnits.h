// Decides which compile commands a selection stands for. See selectUnits().
#pragma once

#include "model/Omission.h"
#include "project/Planner.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace cuspill {

/// How a unit depends on some paths, for any of its targets.
struct Exposure {
  /// The positions of the paths that it depends on through other files than its source.
  std::set<unsigned> paths;
  /// Its source is one of them, or is reached through one.
  bool source = false;
  /// Why this is not known, if it is not.
  std::string failure;

  bool any() const { return source || !paths.empty(); }
};
using FindExposures =
    llvm::function_ref<std::vector<Exposure>(llvm::ArrayRef<Unit>, const Strings &paths)>;

struct SelectedUnits {
  /// In the order of their sources.
  std::vector<Unit> units;
  /// Has a problem for each file that cannot be planned.
  Remarks remarks;
  std::set<Omission> omissions;
  /// The selected sources that a database lists and the snapshot lacks.
  std::set<std::string> missing;
};

SelectedUnits selectUnits(const ProjectContext &context, const Selection &selection,
                          const Snapshot &snapshot, const Inputs &inputs,
                          FindExposures findExposures);

/// The database's relocatable units that are not among the selected. A device link may need them.
std::vector<Unit> otherRelocatableUnits(const ProjectContext &context, const Selection &selection,
                                        const Snapshot &snapshot, const Inputs &inputs,
                                        llvm::ArrayRef<Unit> selected);

} // namespace cuspill
