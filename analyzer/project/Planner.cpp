#include "project/Planner.h"

#include "gpu/Architecture.h"
#include "project/CommandAllowlist.h"
#include "project/Recognition.h"
#include "project/ShellCommand.h"
#include "support/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace cuspill {
namespace {

constexpr std::array defaultArchs{Arch{80}, Arch{90}, Arch{120}};

/// Whether the driver can assemble that PTX for the GPU. Code for sm_90a runs on sm_90 alone, and
/// code for sm_120f on its family.
bool canJit(Arch ptx, Arch gpu) {
  if (ptx.suffix == 'a')
    return ptx.number == gpu.number;
  return ptx.number <= gpu.number && (ptx.suffix != 'f' || ptx.number / 10 == gpu.number / 10);
}

Expected<Target> jitTarget(const CodeRequest &code, Arch gpu) {
  std::optional<Arch> newest;
  for (const Arch &ptx : llvm::concat<const Arch>(code.embeddedPtx, code.impliedPtx))
    if (canJit(ptx, gpu) && (!newest || ptx > *newest))
      newest = ptx;
  if (!newest)
    return failure("--jit {0}: the build embeds no PTX that runs there; add -gencode "
                   "arch=compute_NN,code=compute_NN for that architecture or an older one",
                   gpu.name());
  return Target{.arch = {gpu.number, newest->suffix}, .ptx = *newest, .jit = true};
}

std::string archListOf(llvm::ArrayRef<Target> targets, const CodeRequest &code) {
  std::set<unsigned> numbers;
  for (const Target &target : targets)
    numbers.insert(target.ptx.number);
  for (const Arch &ptx : code.embeddedPtx)
    numbers.insert(ptx.number);
  return llvm::join(llvm::map_range(numbers, [](unsigned n) { return std::to_string(n * 10); }),
                    ",");
}

Strings libraryFoldersOf(const Job &job, const Installation &installation) {
  Strings folders{installation.shims, installation.clangResources};
  llvm::append_range(folders, job.toolchain.includeFolders);
  llvm::append_range(folders, job.toolchain.hostIncludeFolders);
  for (const PathOption &option : job.command.paths)
    if ((option.flag == "-isystem" || option.flag == "-idirafter" ||
         (option.isFromEnvironment() && !isWithin(option.path, job.paths.root))) &&
        !isWithin(job.command.file, option.path))
      folders.push_back(option.path);
  return folders;
}

/// Whether the argument at that position names the entry's source, or a file that it writes.
bool isOwnFile(const DatabaseEntry &entry, size_t at) {
  const StringRef word = entry.arguments[at];
  if (at == 0 || word.starts_with("-"))
    return false;
  const StringRef before = entry.arguments[at - 1];
  if (before == "-o" || before == "-MF" || before == "-MT" || before == "-MQ")
    return true;
  return !before.ends_with("-include") &&
         llvm::sys::path::filename(word) == llvm::sys::path::filename(entry.file);
}

/// Checks everything that the configuration controls: its flags, and the commands of a build that
/// it names.
Error expectHarmless(DatabaseEntry entry, const ExtraFlags &flags, Compiler kind,
                     const Inputs &inputs) {
  const bool configured = inputs.databaseOrigin == DatabaseOrigin::Configured;
  if (!configured)
    entry = {entry.folder, "source.cu", {kind == Compiler::Nvcc ? "nvcc" : "clang++"}};
  auto command = parseCommand(entry, flags);
  if (Error error = command ? expectHarmless(*command, inputs.root) : command.takeError())
    return failure("{0}, and an editor does not take that from {1}; give {2} in the editor's "
                   "settings or to 'cuspill lsp'",
                   llvm::toString(std::move(error)), configFileName,
                   configured ? "the build and the flags" : "the flags");
  return Error::success();
}

} // namespace

Expected<CompileCommand> Planner::parse(DatabaseEntry entry, const Config &config,
                                        const ReadOptionsFile &read) const {
  if (entry.arguments.empty())
    entry.arguments = {"nvcc"};
  const bool untrusted = context.settings.trust == ConfigTrust::Restricted &&
                         inputs.databaseOrigin == DatabaseOrigin::Configured;
  for (const std::string &word :
       llvm::make_filter_range(findCompiler(entry.arguments).words, needsShell))
    remarks.addNotice(formatted("the build's commands have '{0}', which only its shell can "
                                "expand, so flags may be missing; add them as 'flags' in {1}",
                                word, configFileName));
  auto unwrapped = context.wrappers.unwrap(entry, untrusted ? StringRef(inputs.root) : "");
  if (!unwrapped)
    return unwrapped.takeError();
  if (!unwrapped->assumption.empty())
    remarks.addNotice(unwrapped->assumption);
  entry = std::move(unwrapped->entry);
  if (const size_t rest = findCompiler(entry.arguments).words.size(); rest > 0)
    entry.arguments.insert(entry.arguments.end() - static_cast<ptrdiff_t>(rest - 1),
                           overrides.leadingFlags.begin(), overrides.leadingFlags.end());
  Strings removed = config.removeFlags;
  llvm::append_range(removed, overrides.removedFlags);
  const std::array<ExtraFlags, 3> extra{
      {{config.flags, config.folder, config.architectures},
       {overrides.addedFlags, entry.folder},
       {overrides.flags.value_or(Strings()), currentFolder(), overrides.archs}}};
  auto command = parseCommand(entry, extra, removed, read);
  if (command && context.settings.trust == ConfigTrust::Restricted)
    if (Error error = expectHarmless(entry, extra.front(), command->kind, inputs))
      return error;
  return command;
}

Expected<CompileCommand> Planner::commandFor(DatabaseEntry entry, const Config &config) const {
  return parse(std::move(entry), config,
               [&](const std::string &path) { return readIfPresent(snapshot.pathTo(path)); });
}

Expected<Strings> Planner::codeFlagsWithout(llvm::function_ref<bool(const std::string &)> ignored,
                                            const DatabaseEntry &entry, Config config) const {
  if ((!config.flags.empty() || !config.removeFlags.empty()) &&
      ignored(joinPath(config.folder, configFileName)))
    config.flags = config.removeFlags = {};
  auto command = parse(entry, config, [&](const std::string &path) {
    return ignored(path) ? "" : readIfPresent(snapshot.pathTo(path));
  });
  if (!command)
    return command.takeError();
  return std::move(command->codeFlags);
}

Planner::Shape &Planner::shapeOf(const DatabaseEntry &entry,
                                 const std::shared_ptr<const Config> &config) {
  std::string key = std::to_string(reinterpret_cast<uintptr_t>(config.get())) + entry.folder;
  for (const auto [at, word] : llvm::enumerate(entry.arguments))
    (key += '\0') += isOwnFile(entry, at) ? StringRef() : word;
  const auto [found, added] = shapes.try_emplace(key);
  Shape &shape = found->second;
  if (!added)
    return shape;
  shape.config = config;
  if (auto command = commandFor(entry, *config))
    shape.command = std::move(*command);
  else
    shape.failure = llvm::toString(command.takeError());
  return shape;
}

Expected<const CompileCommand *>
Planner::sharedCommandFor(const DatabaseEntry &entry, const std::shared_ptr<const Config> &config) {
  const Shape &shape = shapeOf(entry, config);
  if (!shape.command)
    return failure("{0}", shape.failure);
  return &*shape.command;
}

Expected<llvm::ArrayRef<Job>> Planner::sharedJobsFor(const DatabaseEntry &entry,
                                                     const std::shared_ptr<const Config> &config) {
  Shape &shape = shapeOf(entry, config);
  if (shape.command && shape.jobs.empty() && shape.failure.empty()) {
    if (auto jobs = jobsFor(*shape.command, /*hasBuild=*/!entry.arguments.empty()))
      shape.jobs = std::move(*jobs);
    else
      shape.failure = llvm::toString(jobs.takeError());
  }
  if (shape.jobs.empty())
    return failure("{0}", shape.failure);
  return shape.jobs;
}

Expected<Unit> Planner::plan(const DatabaseEntry &entry, std::shared_ptr<const Config> config) {
  auto jobs = sharedJobsFor(entry, config);
  if (!jobs)
    return jobs.takeError();
  Unit unit{.source = inputs.relative(entry.file),
            .jobs = *jobs,
            .config = std::move(config),
            .entry = entry};
  const auto output = llvm::find(entry.arguments, "-o");
  for (Job &job : unit.jobs) {
    job.command.file = entry.file;
    if (entry.arguments.end() - output > 1)
      job.command.output = resolver.inResolvedFolder(joinPath(entry.folder, output[1]));
    job.paths.libraryFolders = libraryFoldersOf(job, context.settings.installation);
  }
  return unit;
}

Expected<std::vector<Job>> Planner::jobsFor(CompileCommand command, bool hasBuild) {
  if (overrides.nvccs.empty() && !hasBuild) {
    auto nvcc = defaultNvcc();
    if (!nvcc)
      return nvcc.takeError();
    command.compiler = *nvcc;
  }
  std::vector<Job> jobs;
  if (overrides.nvccs.empty())
    if (Error error = addJobs(command, jobs))
      return error;
  for (const std::string &nvcc : overrides.nvccs) {
    auto other = withToolkit(command, nvcc, context.toolchains);
    if (!other)
      return other.takeError();
    if (Error error = addJobs(*other, jobs))
      return error;
  }
  if (jobs.empty())
    return failure("none of the toolkits has any of its architectures; choose others with --arch");
  std::ranges::stable_sort(jobs, {}, &Job::target);
  jobs.erase(llvm::unique(jobs, [](auto &a, auto &b) { return a.target == b.target; }), jobs.end());
  return jobs;
}

Error Planner::addJobs(const CompileCommand &command, std::vector<Job> &jobs) {
  auto toolchain = toolchainFor(command);
  if (!toolchain)
    return toolchain.takeError();
  auto targets = targetsFor(command, **toolchain);
  if (!targets)
    return targets.takeError();
  for (const Target &target : *targets)
    jobs.push_back({command,
                    **toolchain,
                    target,
                    archListOf(*targets, command.code),
                    {inputs.root, command.folder},
                    context.settings.timeLimit,
                    context.settings.compilerWrapper});
  return Error::success();
}

Expected<const Toolchain *> Planner::toolchainFor(const CompileCommand &command) {
  Strings key = command.toolchainArguments;
  key.push_back(command.compiler);
  if (!isFolder(command.folder))
    return failure("its build folder {0} does not exist; configure the build again",
                   command.folder);
  const auto [entry, added] = probes.try_emplace(key);
  Probe &probe = entry->second;
  if (added) {
    if (auto toolchain = context.toolchains.probe(command))
      probe.toolchain = std::move(*toolchain);
    else
      probe.failure = llvm::toString(toolchain.takeError());
  }
  if (!probe.toolchain)
    return failure("{0}", probe.failure);
  return &*probe.toolchain;
}

/// Replaces `all`, `all-major`, `native` or an empty request with explicit architectures.
CodeRequest Planner::spellOut(CodeRequest code, const Toolchain &toolchain) {
  if (StringRef(code.archSet).starts_with("all")) {
    for (const Arch &arch : toolchain.archs)
      if (code.archSet == "all" || arch.number % 10 == 0 || arch == toolchain.archs.front())
        code.addNative(arch);
  } else if (!code.archSet.empty() || code.empty()) {
    std::vector<Arch> assumed;
    llvm::copy_if(defaultArchs, std::back_inserter(assumed),
                  [&](Arch arch) { return toolchain.supports(arch); });
    remarks.addNotice(formatted("{0}, so {1} are checked; choose others with --arch or in {2}",
                                code.archSet.empty() ? "no architecture is named"
                                                     : "'native' depends on the GPU at hand",
                                listed(namesOf(assumed)), configFileName));
    for (const Arch &arch : assumed)
      code.addNative(arch);
  }
  return code;
}

Expected<std::vector<Target>> Planner::targetsFor(const CompileCommand &command,
                                                  const Toolchain &toolchain) {
  const CodeRequest code = spellOut(command.code, toolchain);
  std::vector<Target> wanted = code.targets;
  for (const Arch &ptx : code.embeddedPtx) // no ptxas would run for a target that is PTX alone
    if (llvm::none_of(code.targets, [&](const Target &target) { return target.ptx == ptx; }))
      wanted.push_back({.arch = ptx, .ptx = ptx});
  for (const Arch &gpu : overrides.jit) {
    auto target = jitTarget(code, gpu);
    if (!target)
      return target.takeError();
    wanted.push_back(*target);
  }

  std::vector<Target> targets;
  for (Target &target : wanted) {
    target.toolkit = toolchain.version;
    const Arch lacking = toolchain.supports(target.ptx) ? target.arch : target.ptx;
    if (toolchain.supports(lacking)) {
      if (!hasKnownLimits(target.arch))
        remarks.addNotice(
            formatted("cuspill does not know the limits of {0} yet, so it is measured without "
                      "occupancy, and launches are not checked against its shared memory",
                      target.arch.name()));
      targets.push_back(target);
    } else if (overrides.nvccs.size() > 1) {
      remarks.addNotice(formatted("CUDA {0} has no {1}, so it is not checked with that toolkit",
                                  target.release(), lacking.name()));
    } else {
      return failure(
          "CUDA {0} has no {1}; choose among {2} with --arch, or another toolkit with --nvcc",
          target.release(), lacking.name(), llvm::join(namesOf(toolchain.archs), ", "));
    }
  }
  return targets;
}

} // namespace cuspill
