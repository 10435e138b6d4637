#pragma once

#include "engine/Context.h"
#include "project/Database.h"

namespace cuspill {

/// The paths and the compile database of a run, read but not yet planned.
struct Inputs {
  /// Absolute. With a database and no path there are none.
  Strings paths;
  std::string databasePath;
  std::vector<DatabaseEntry> database;
  /// The database was named, so a file that it lacks is a mistake.
  bool databaseNamed = false;
  /// It is the one that `cuspill launch` keeps.
  bool recorded = false;
  /// The configuration has named it.
  bool databaseConfigured = false;
  /// Why the database cannot be used, if it cannot.
  std::string databaseFailure;
  std::string configuredBaseline;
  /// Where the sources are read: the work tree, or the copy that stands in for it.
  std::string root;
  std::string workTree;

  /// Whether the run was asked about this absolute path.
  bool covers(StringRef path) const;

  /// The database's entries for the file, or for the files under the folder.
  std::vector<DatabaseEntry> entriesFor(const std::string &path) const;

  /// The database's entry whose file is nearest to one that it lacks; null if it has none.
  const DatabaseEntry *neighbourOf(StringRef file) const;

  /// For a file that the database lacks: its neighbour's command, or else none.
  DatabaseEntry standInFor(const std::string &file) const;
};

Inputs readInputs(const RunOptions &options);

bool isHeader(StringRef path);
bool isSource(StringRef path);
bool isCudaSource(StringRef path);

struct FolderListing {
  /// Sorted.
  Strings files;
  /// Links to folders elsewhere, which are not followed.
  Strings links;
  /// Folders that may not be listed, the given one included.
  Strings closed;
};

/// Hidden folders, build folders and conda environments hold nothing of the author's.
FolderListing filesUnder(const std::string &folder, bool (*wanted)(StringRef));

} // namespace cuspill
