// A compile command, expanded into one job for each target and toolkit.
#pragma once

#include "model/Config.h"
#include "project/Job.h"

namespace cuspill {

struct Unit {
  /// As the report names it.
  std::string source;
  /// Never empty.
  std::vector<Job> jobs;
  /// Never null.
  std::shared_ptr<const Config> config;
  /// The selected headers, if they are the only reason why the source is compiled.
  Strings headers;
  /// Its position among the units of its source, as in KernelId.
  unsigned ordinal = 0;
  /// What it was planned from.
  DatabaseEntry entry;
  /// As in Kernel, if the run records or compares.
  std::optional<Strings> buildFlags;

  const CompileCommand &command() const { return jobs.front().command; }
  bool builds(const KernelId &kernel) const {
    return kernel.source == source && kernel.unit == ordinal;
  }
  /// Null if it has no job for the target.
  const Job *jobFor(const Target &target) const {
    const auto found = std::ranges::find(jobs, target, &Job::target);
    return found == jobs.end() ? nullptr : &*found;
  }
};

/// Whether the two differ at most in where they run and what they write.
inline bool sameCompile(const Unit &a, const Unit &b) {
  return llvm::equal(a.jobs, b.jobs, [](const Job &x, const Job &y) {
    CompileCommand other = y.command;
    other.output = x.command.output;
    other.folder = x.command.folder;
    return x.target == y.target && x.command == other;
  });
}

/// Sets each unit's ordinal.
inline std::vector<Unit> numbered(std::vector<Unit> units) {
  std::map<std::string, unsigned> counts;
  for (Unit &unit : units)
    unit.ordinal = counts[unit.source]++;
  return units;
}

} // namespace cuspill
