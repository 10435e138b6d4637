#pragma once

#include "project/ConfigTree.h"
#include "project/Inputs.h"
#include "project/Job.h"

namespace cuspill {

/// One compile command, on each of its targets with each toolkit.
struct Unit {
  /// As the report names it.
  std::string source;
  /// Never empty.
  std::vector<Job> jobs;
  /// The headers for whose sake alone the source is compiled.
  Strings headers;

  const CompileCommand &command() const { return jobs.front().command; }
};

class Planner {
public:
  Planner(const RunOptions &options, const Inputs &inputs, Project &project)
      : options(options), inputs(inputs), project(project) {}

  /// The entry's command with the configuration's and the run's flags. Asks no compiler.
  Expected<CompileCommand> commandFor(DatabaseEntry entry, const Config &config) const;

  /// An entry without arguments stands for a file that no build describes.
  Expected<Unit> plan(const DatabaseEntry &entry, const Config &config);

private:
  Expected<const Toolchain *> toolchainFor(const CompileCommand &command);
  CodeRequest spellOut(CodeRequest code, const Toolchain &toolchain);
  Expected<std::vector<Target>> targetsFor(const CompileCommand &command,
                                           const Toolchain &toolchain);
  Error addJobs(const CompileCommand &command, Unit &unit);

  const RunOptions &options;
  const Inputs &inputs;
  Project &project;
  struct Probe {
    std::optional<Toolchain> toolchain;
    std::string failure;
  };
  std::map<Strings, Probe> probes;
};

} // namespace cuspill
