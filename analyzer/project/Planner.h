// Turns an entry of a compile database into a unit: its flags, toolkits and targets. See plan().
#pragma once

#include "project/ConfigTree.h"
#include "project/Inputs.h"
#include "project/Unit.h"

namespace cuspill {

class Planner {
public:
  /// All three arguments must outlive the planner.
  Planner(const ProjectContext &context, const Selection &selection, const Inputs &inputs)
      : remarks(inputs.root),
        configs(inputs.root, context.settings.checkNames, remarks, selection.thresholds),
        inputs(inputs), context(context), overrides(selection.overrides) {}
  Planner(const Planner &) = delete;
  Planner &operator=(const Planner &) = delete;

  /// The entry's command with the configuration's flags and the overrides. It runs no compiler.
  Expected<CompileCommand> commandFor(DatabaseEntry entry, const Config &config) const;
  /// An entry without arguments stands for a file that no build describes.
  Expected<Unit> plan(const DatabaseEntry &entry, std::shared_ptr<const Config> config);

  /// The choices made for the user so far, and the configurations that are damaged.
  Remarks remarks;
  ConfigTree configs;
  const Inputs &inputs;

private:
  Expected<const Toolchain *> toolchainFor(const CompileCommand &command);
  CodeRequest spellOut(CodeRequest code, const Toolchain &toolchain);
  Expected<std::vector<Target>> targetsFor(const CompileCommand &command,
                                           const Toolchain &toolchain);
  Error addJobs(const CompileCommand &command, Unit &unit);

  const ProjectContext &context;
  const CommandOverrides &overrides;
  /// Unlike the context's cache, this also keeps failures, so a broken toolkit is probed only once
  /// in a run.
  struct Probe {
    std::optional<Toolchain> toolchain;
    std::string failure;
  };
  std::map<Strings, Probe> probes;
};

} // namespace cuspill
