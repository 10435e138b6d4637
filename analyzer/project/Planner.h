// Turns an entry of a compile database into a unit: its flags, toolkits and targets. See plan().
#pragma once

#include "project/ConfigTree.h"
#include "project/Inputs.h"
#include "project/Unit.h"
#include "support/PathResolver.h"

namespace cuspill {

class Planner {
public:
  /// The first three arguments must outlive the planner. It reads configurations and options files
  /// from the snapshot, and its commands have real paths.
  Planner(const ProjectContext &context, const Selection &selection, const Inputs &inputs,
          const Snapshot &snapshot = {})
      : remarks(inputs.root),
        configs(inputs.root, snapshot, context.settings.checkNames, remarks, selection.thresholds),
        inputs(inputs), context(context), overrides(selection.overrides), snapshot(snapshot) {}
  Planner(const Planner &) = delete;
  Planner &operator=(const Planner &) = delete;

  /// The entry's command with the configuration's flags and the overrides. It compiles nothing,
  /// but may ask a compiler wrapper.
  Expected<CompileCommand> commandFor(DatabaseEntry entry, const Config &config) const;
  /// The same without its source and output, shared by the entries that differ only in those.
  Expected<const CompileCommand *> sharedCommandFor(const DatabaseEntry &entry,
                                                    const std::shared_ptr<const Config> &config);
  /// The jobs of that shared command.
  Expected<llvm::ArrayRef<Job>> sharedJobsFor(const DatabaseEntry &entry,
                                              const std::shared_ptr<const Config> &config);
  /// An entry without arguments stands for a file that no build describes.
  Expected<Unit> plan(const DatabaseEntry &entry, std::shared_ptr<const Config> config);
  /// The code-generation flags that the entry would have if the files that the test accepts, among
  /// its configuration and its options files, were empty.
  Expected<Strings> codeFlagsWithout(llvm::function_ref<bool(const std::string &)> ignored,
                                     const DatabaseEntry &entry, Config config) const;

  /// The choices made for the user so far, and the configurations that are damaged.
  mutable Remarks remarks;
  ConfigTree configs;
  const Inputs &inputs;

private:
  /// A large build has few distinct commands, so each is parsed and planned once.
  struct Shape {
    /// Keeps alive the address that is part of the shape's key.
    std::shared_ptr<const Config> config;
    std::optional<CompileCommand> command;
    std::vector<Job> jobs;
    std::string failure;
  };

  Expected<CompileCommand> parse(DatabaseEntry entry, const Config &config,
                                 const ReadOptionsFile &read) const;
  Shape &shapeOf(const DatabaseEntry &entry, const std::shared_ptr<const Config> &config);
  Expected<std::vector<Job>> jobsFor(CompileCommand command, bool hasBuild);
  Expected<const Toolchain *> toolchainFor(const CompileCommand &command);
  CodeRequest spellOut(CodeRequest code, const Toolchain &toolchain);
  Expected<std::vector<Target>> targetsFor(const CompileCommand &command,
                                           const Toolchain &toolchain);
  Error addJobs(const CompileCommand &command, std::vector<Job> &jobs);

  const ProjectContext &context;
  const CommandOverrides &overrides;
  const Snapshot snapshot;
  llvm::StringMap<Shape> shapes;
  PathResolver resolver;
  /// Unlike the context's cache, this also keeps failures, so a broken toolkit is probed only once
  /// in a run.
  struct Probe {
    std::optional<Toolchain> toolchain;
    std::string failure;
  };
  std::map<Strings, Probe> probes;
};

} // namespace cuspill
