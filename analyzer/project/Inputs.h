// Resolves a run's paths, project root and compile database. Start at readInputs().
#pragma once

#include "model/Snapshot.h"
#include "project/ProjectContext.h"
#include "project/Selection.h"

namespace cuspill {

/// The paths and the compile database of a run, read but not yet planned.
struct Inputs {
  /// Absolute. With a database and no path there are none.
  Strings paths;
  std::string databasePath;
  std::vector<DatabaseEntry> database;
  DatabaseOrigin databaseOrigin = DatabaseOrigin::Named;
  /// Why the database cannot be used, if it cannot.
  std::string databaseFailure;
  std::string configuredBaseline;
  /// Where the sources are read: the work tree, or the copy that stands in for it.
  std::string root;
  std::string workTree;

  std::string relative(StringRef path) const { return relativeTo(path, root); }
  std::string absolute(StringRef path) const { return joinPath(root, path); }
  /// Whether the run was asked about this absolute path.
  bool covers(StringRef path) const;

  /// The database's entries for the file, or for the files under the folder.
  std::vector<DatabaseEntry> entriesFor(const std::string &path) const;

  /// For a file that is not in the database, the entry whose file is nearest; null if there is
  /// none.
  const DatabaseEntry *neighbourOf(StringRef file) const;

  /// An entry for a file that is not in the database. It has the neighbour's command, or no
  /// arguments if there is no neighbour.
  DatabaseEntry standInFor(const std::string &file) const;
};

Inputs readInputs(const ProjectContext &context, const Selection &selection,
                  const Snapshot &snapshot = {});

/// The project's root: the repository that holds the paths, else their configuration's folder, else
/// the current folder if it holds them, else the folder that they share. Takes absolute paths.
std::string rootFor(const Strings &inputs);

} // namespace cuspill
