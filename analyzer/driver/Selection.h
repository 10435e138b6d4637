#pragma once

#include "driver/Planner.h"

namespace cuspill {

/// The paths and the compile database of a run, read but not yet planned.
struct Inputs {
  /// Absolute. With a database and no path there are none.
  Strings paths;
  std::string databasePath;
  std::vector<DatabaseEntry> database;
  /// The database was named, so a file that it lacks is a mistake.
  bool databaseNamed = false;
  /// Why the database cannot be used, if it cannot.
  std::string databaseFailure;
  std::string root;

  /// Whether the run was asked about this absolute path.
  bool covers(StringRef path) const;
};

Inputs readInputs(const RunOptions &options);

/// The units to analyse, in order of their source. What cannot be planned becomes a problem.
std::vector<Unit> selectUnits(const Inputs &inputs, const RunOptions &options, Project &project,
                              Planner &planner);

/// The relocatable units of the database that are not among the selected: a device link may need
/// them.
std::vector<Unit> otherRelocatableUnits(const Inputs &inputs, llvm::ArrayRef<Unit> selected,
                                        const RunOptions &options);

} // namespace cuspill
