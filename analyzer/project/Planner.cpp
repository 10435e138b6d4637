#include "project/Planner.h"

#include "gpu/Architecture.h"
#include "project/CommandAllowlist.h"
#include "support/Files.h"

#include <llvm/ADT/StringExtras.h>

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

Strings libraryFoldersOf(const CompileCommand &command, const Toolchain &toolchain,
                         const Installation &installation) {
  Strings folders{installation.shims, installation.clangResources};
  llvm::append_range(folders, toolchain.includeFolders);
  llvm::append_range(folders, toolchain.hostIncludeFolders);
  for (const PathOption &option : command.paths)
    if ((option.flag == "-isystem" || option.flag == "-idirafter") &&
        !isWithin(command.file, option.path))
      folders.push_back(option.path);
  return folders;
}

/// Checks everything that the configuration controls: its flags, and the commands of a build that
/// it names.
Error expectHarmless(DatabaseEntry entry, const ExtraFlags &flags, Compiler kind,
                     const Inputs &inputs) {
  const bool configured = inputs.databaseOrigin == DatabaseOrigin::Configured;
  if (!configured)
    entry = {entry.folder, "source.cu", {kind == Compiler::Nvcc ? "nvcc" : "clang++"}};
  auto command = parseCommand(entry, flags);
  if (Error error = command ? expectHarmless(*command, inputs.workTree) : command.takeError())
    return failure("{0}, and an editor does not take that from {1}; give {2} in the editor's "
                   "settings or to 'cuspill lsp'",
                   llvm::toString(std::move(error)), configFileName,
                   configured ? "the build and the flags" : "the flags");
  return Error::success();
}

} // namespace

Expected<CompileCommand> Planner::commandFor(DatabaseEntry entry, const Config &config) const {
  if (entry.arguments.empty())
    entry.arguments = {"nvcc"};
  const std::array<ExtraFlags, 3> extra{
      {{config.flags, rebased(config.folder, inputs.root, inputs.workTree), config.architectures},
       {overrides.addedFlags, entry.folder},
       {overrides.flags.value_or(Strings()), currentFolder(), overrides.archs}}};
  auto command = parseCommand(entry, extra, config.removeFlags);
  if (command && context.settings.trust == ConfigTrust::Restricted)
    if (Error error = expectHarmless(entry, extra.front(), command->kind, inputs))
      return error;
  if (command && inputs.root != inputs.workTree)
    return relocated(std::move(*command), inputs.workTree, inputs.root);
  return command;
}

Expected<Unit> Planner::plan(const DatabaseEntry &entry, std::shared_ptr<const Config> config) {
  auto command = commandFor(entry, *config);
  if (!command)
    return command.takeError();

  Unit unit{.source = inputs.relative(entry.file), .config = std::move(config)};
  if (overrides.nvccs.empty() && entry.arguments.empty()) {
    auto nvcc = defaultNvcc();
    if (!nvcc)
      return nvcc.takeError();
    command->compiler = *nvcc;
  }
  if (overrides.nvccs.empty())
    if (Error error = addJobs(*command, unit))
      return error;
  for (const std::string &nvcc : overrides.nvccs) {
    auto other = withToolkit(*command, nvcc, context.toolchains);
    if (!other)
      return other.takeError();
    if (Error error = addJobs(*other, unit))
      return error;
  }
  if (unit.jobs.empty())
    return failure("none of the toolkits has any of its architectures; choose others with --arch");
  std::ranges::stable_sort(unit.jobs, {}, &Job::target);
  unit.jobs.erase(llvm::unique(unit.jobs, [](auto &a, auto &b) { return a.target == b.target; }),
                  unit.jobs.end());
  return unit;
}

Error Planner::addJobs(const CompileCommand &command, Unit &unit) {
  auto toolchain = toolchainFor(command);
  if (!toolchain)
    return toolchain.takeError();
  auto targets = targetsFor(command, **toolchain);
  if (!targets)
    return targets.takeError();
  const PathContext paths{inputs.root, command.folder,
                          libraryFoldersOf(command, **toolchain, context.settings.installation)};
  for (const Target &target : *targets)
    unit.jobs.push_back({command, **toolchain, target, archListOf(*targets, command.code), paths,
                         context.settings.timeLimit, context.settings.compilerWrapper});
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
  } else if (code.targets.empty() && code.embeddedPtx.empty()) {
    for (const Arch &arch : defaultArchs)
      if (toolchain.supports(arch))
        code.addNative(arch);
    remarks.addNotice(formatted("{0}, so {1} are checked; choose others with --arch or in {2}",
                                code.archSet.empty() ? "no architecture is named"
                                                     : "'native' depends on the GPU at hand",
                                listed(namesOf(code.embeddedPtx)), configFileName));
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
      if (findArchitecture(target.arch) == nullptr)
        return failure("cuspill does not know the limits of {0} yet; leave it out with --arch",
                       target.arch.name());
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
