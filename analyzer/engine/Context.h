#pragma once

#include "model/Policy.h"
#include "model/Suggestion.h"
#include "model/Target.h"
#include "project/Installation.h"
#include "support/Files.h"
#include "support/Process.h"

#include <functional>
#include <set>

namespace cuspill {

/// Values that replace the configuration's.
using ThresholdChanges = std::vector<std::pair<unsigned Thresholds::*, unsigned>>;

/// What to analyse, and how.
struct RunOptions {
  Installation installation;
  Strings paths;
  std::string database;
  /// It was the configuration that named it.
  bool databaseConfigured = false;
  /// Those after `--`.
  std::optional<Strings> flags;
  /// More of them, which do not keep a database from being looked for.
  Strings addedFlags;
  std::vector<Arch> archs;
  std::vector<Arch> jit;
  Strings nvccs;

  /// The paths are whatever files changed: those that no CUDA compile reads are passed over.
  bool onlyCuda = false;
  /// A file that the named database lacks takes a neighbour's flags, and is no mistake.
  bool borrowFlags = false;
  /// If set, the only files that are searched for includers where there is no build.
  std::optional<std::set<std::string>> knownFiles;
  /// If set, a folder whose contents stand in for the root's.
  std::string copy;
  /// Only estimates see them.
  std::vector<Buffer> buffers;
  ThresholdChanges thresholds;

  bool estimate = true;
  bool measure = true;
  /// Without `measure`, use the measurements that the cache has.
  bool cachedMeasurements = false;
  /// Where there is no measurement, add the estimated change to the kernel's last one.
  bool anchored = false;
  /// Estimates have their profile.
  bool detailed = false;
  /// A program and its arguments, to put in front of each compile.
  Strings launcher;
  /// Take only this part, from 1, of that many. Zero: the run is whole.
  unsigned shard = 0;
  unsigned shards = 0;
  /// The configuration may choose neither a compiler nor a flag that could run another program.
  bool distrustConfiguration = false;
  /// A wildcard for the kernels that are explained, or that changes are searched for.
  std::string kernel;
  /// If set, changes are searched for.
  std::optional<SearchGoal> suggest;
  /// Zero: one a core.
  unsigned jobs = 0;
  /// Empty: no cache.
  std::string cacheFolder;
  std::chrono::seconds timeLimit = defaultTimeLimit;

  std::string baselineFile;
  std::string againstRevision;
  /// Where neither is given, use the configuration's baseline, or else the fallback revision.
  bool configuredBaseline = true;
  std::string fallbackRevision;
  /// Also report what the baseline already has.
  bool showKnown = false;
  /// For a header, keep every kernel of the sources that include it, as a baseline must.
  bool keepWholeUnits = false;

  /// Called, by one thread at a time, as each step of a run ends.
  std::function<void(size_t done, size_t total, const std::string &step)> progress;
};

} // namespace cuspill
