// Resolves a run's paths, project root and compile databases. Start at readInputs().
#pragma once

#include "model/Snapshot.h"
#include "project/ProjectContext.h"
#include "project/Selection.h"

namespace cuspill {

/// The paths and the compile commands of a run, read but not yet planned.
class Inputs {
public:
  /// Absolute. With a database and no path there are none.
  Strings paths;
  /// The first database, if the run has several.
  std::string databasePath;
  DatabaseOrigin databaseOrigin = DatabaseOrigin::Named;
  /// Why that database cannot be used, if it cannot.
  std::string databaseFailure;
  /// The folders whose sources the databases are for. Empty stands for all.
  Strings builtFolders;
  std::string configuredBaseline;
  std::string root;

  /// The CUDA compiles of all the databases.
  const std::vector<DatabaseEntry> &database() const { return entries; }
  void setDatabase(std::vector<DatabaseEntry> all);

  std::string relative(StringRef path) const { return relativeTo(path, root); }
  std::string absolute(StringRef path) const { return joinPath(root, path); }
  /// Whether the run was asked about this absolute path.
  bool covers(StringRef path) const;
  /// Whether a database is for this file's folder, even if it does not list the file.
  bool hasBuildFor(StringRef file) const;
  bool lists(StringRef file) const { return !positionsUnder(file).empty(); }
  /// Whether its name says that it is CUDA, or its nearest CUDA neighbour has the same extension.
  /// This is all that can be known of a source that the database does not list.
  bool mayBeCuda(StringRef file) const;

  /// The database's entries for the file, or for the files under the folder.
  std::vector<DatabaseEntry> entriesFor(const std::string &path) const;

  /// For a file that its database does not list, the entry whose file is nearest; null if there is
  /// none.
  const DatabaseEntry *neighbourOf(StringRef file) const;

  /// An entry for a file that is not in the database. It has the neighbour's command, or no
  /// arguments if there is no neighbour.
  DatabaseEntry standInFor(const std::string &file) const;

private:
  /// In rising order.
  std::vector<size_t> positionsUnder(StringRef path) const;

  std::vector<DatabaseEntry> entries;
  /// Their positions, sorted by file.
  std::vector<size_t> byFile;
  /// From the target of each source that is a link to its position. It is filled on first use.
  mutable std::optional<std::multimap<std::string, size_t>> byLinkTarget;
};

/// Which databases are used if the user names none.
enum class BuildSearch : uint8_t {
  /// The one for the first path.
  First,
  /// The one for each source that the selection may lead to.
  Every,
};

Inputs readInputs(const ProjectContext &context, const Selection &selection,
                  const Snapshot &snapshot = {}, BuildSearch search = BuildSearch::First);

/// The project's root: the repository that holds the paths, else their configuration's folder, else
/// the current folder if it holds them, else the folder that they share. Takes absolute paths.
std::string rootFor(const Strings &inputs);

} // namespace cuspill
