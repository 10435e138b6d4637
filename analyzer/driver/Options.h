#pragma once

#include "driver/Installation.h"
#include "model/Target.h"
#include "support/Process.h"

#include <functional>

namespace cuspill {

/// What to analyse, and how.
struct RunOptions {
  Installation installation;
  Strings paths;
  std::string database;
  /// Those after `--`.
  std::optional<Strings> flags;
  std::vector<Arch> archs;
  std::vector<Arch> jit;
  Strings nvccs;

  bool estimate = true;
  bool measure = true;
  /// Zero: one a core.
  unsigned jobs = 0;
  /// Empty: no cache.
  std::string cacheFolder;
  std::chrono::seconds timeLimit = defaultTimeLimit;

  std::string baselineFile;
  std::string againstRevision;
  /// Also report what the baseline already has.
  bool showKnown = false;
  /// For a header, keep every kernel of the sources that include it, as a baseline must.
  bool keepWholeUnits = false;

  /// Called, by one thread at a time, as each step of a run ends.
  std::function<void(size_t done, size_t total, const std::string &step)> progress;
};

} // namespace cuspill
