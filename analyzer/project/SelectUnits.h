// Decides which compile commands a selection stands for. See selectUnits().
#pragma once

#include "project/Planner.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace cuspill {

/// Lists the files that a unit reads for any of its targets, with links resolved. It is called from
/// several threads.
using ListIncludes = llvm::function_ref<Expected<std::set<std::string>>(const Unit &)>;

struct SelectedUnits {
  /// In the order of their sources.
  std::vector<Unit> units;
  /// Has a problem for each file that cannot be planned.
  Remarks remarks;
};

SelectedUnits selectUnits(const ProjectContext &context, const Selection &selection,
                          const Snapshot &snapshot, const Inputs &inputs,
                          ListIncludes listIncludes);

/// The database's relocatable units that are not among the selected. A device link may need them.
std::vector<Unit> otherRelocatableUnits(const ProjectContext &context, const Selection &selection,
                                        const Inputs &inputs, llvm::ArrayRef<Unit> selected);

} // namespace cuspill
