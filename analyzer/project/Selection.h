// What the user asked to have analysed, before any file is read.
#pragma once

#include "model/Policy.h"
#include "model/Target.h"

#include <optional>

namespace cuspill {

/// How the paths of a selection are read.
enum class SelectionMode : uint8_t {
  /// The user named them, so one that cannot be analysed is an error.
  Explicit,
  /// They are whatever a commit changes. Those that no CUDA compile reads are skipped.
  ChangedFiles,
  /// An editor has the file open. If the database lacks it, it takes a neighbour's flags.
  OpenFile,
};

/// Which kernels to keep from a source that is compiled only because it includes a selected header.
enum class KernelScope : uint8_t {
  /// Those that have code from the header.
  SelectedFiles,
  /// All of them. A comparison needs this, or the others would seem to be removed.
  WholeSources,
};

enum class DatabaseOrigin : uint8_t {
  /// The user named it, as with -p.
  Named,
  /// A .cuspill.yaml names it.
  Configured,
  /// It lies in a usual place near the sources.
  Found,
  /// `cuspill launch` has recorded it.
  Recorded,
};

struct DatabaseChoice {
  /// A file or a build folder. Empty if there is no database.
  std::string path;
  DatabaseOrigin origin = DatabaseOrigin::Named;
};

/// What the user wants the results compared with.
struct BaselineChoice {
  enum class Kind : uint8_t {
    None,
    File,
    Revision,
    /// The file that the configuration names, if it names one.
    Configured,
    /// That file, or else the revision.
    ConfiguredOrRevision,
  };
  Kind kind = Kind::None;
  /// The file or the revision.
  std::string name;
  /// If the revision is the first parent of a merge, the others. A regression must hold against
  /// all.
  Strings otherParents;

  bool mayBeConfigured() const {
    return kind == Kind::Configured || kind == Kind::ConfiguredOrRevision;
  }
};

/// Changes to the build's compile commands.
struct CommandOverrides {
  /// The flags after `--`. Giving them stops the search for a database.
  std::optional<Strings> flags;
  /// Flags to add without stopping the search for a database, such as clang-tidy's --extra-arg.
  Strings addedFlags;
  /// Likewise, but they go before the build's flags.
  Strings leadingFlags;
  /// As `remove-flags` in the configuration.
  Strings removedFlags;
  std::vector<Arch> archs;
  std::vector<Arch> jit;
  Strings nvccs;
};

/// One part of a run that is split over several machines.
struct ShardChoice {
  /// From 1.
  unsigned index = 1;
  unsigned count = 1;
  /// The other options that all parts must agree on, as text.
  std::string options;
};

/// Values that replace the configuration's.
using ThresholdOverrides = std::vector<std::pair<unsigned Thresholds::*, unsigned>>;

struct Selection {
  SelectionMode mode = SelectionMode::Explicit;
  Strings paths;
  /// The folders in which all device code is read, from --binaries.
  Strings binaryFolders;
  /// If its path is empty, one is looked for.
  DatabaseChoice database;
  CommandOverrides overrides;
  ThresholdOverrides thresholds;
  KernelScope scope = KernelScope::SelectedFiles;
  BaselineChoice baseline;
  std::optional<ShardChoice> shard;
  /// Absolute. If given, these are searched for builds and includers, and not the disk.
  std::optional<Strings> trackedSources;
  /// The files in which the snapshot differs from the work tree.
  Strings unstaged;
  /// For a merge, the paths that differ from each other parent. A compile that one of the lists
  /// leaves alone is as that parent had it.
  std::vector<Strings> changedInOtherParents;
  /// Also select the -rdc sources that link to the selected ones. Finding them takes compiles.
  bool followDeviceLinks = false;
};

} // namespace cuspill
