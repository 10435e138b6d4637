#include "project/Toolchain.h"

#include "support/Cache.h"
#include "support/Files.h"
#include "support/Log.h"
#include "support/PipPackages.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <cstdlib>
#include <set>

namespace cuspill {
namespace {

constexpr std::chrono::seconds probeTimeLimit{120};

/// A variable of nvcc's profile, from its dry run.
StringRef variableIn(StringRef dryRun, StringRef name) {
  StringRef value;
  for (StringRef line : linesOf(dryRun))
    if (line.consume_front(("#$ " + name + "=").str()))
      value = line.trim();
  return value;
}

Strings foldersIn(const std::string &flags) {
  Strings folders;
  for (const std::string &word : wordsOf(flags)) {
    StringRef folder = word;
    for (const StringRef flag : {"-I", "-L", "-isystem"})
      folder.consume_front(flag);
    if (!folder.empty())
      folders.push_back(resolvePath(folder));
  }
  return folders;
}

/// An empty search path stands for PATH.
std::string programOn(StringRef searchPath, StringRef name) {
  llvm::SmallVector<StringRef> folders;
  searchPath.split(folders, ':', -1, /*KeepEmpty=*/false);
  const auto found = llvm::sys::findProgramByName(name, folders);
  return found ? resolveFolderOf(*found) : name.str();
}

Expected<ProcessOutput> ask(const CompileCommand &command, const Strings &arguments,
                            const ScratchFolder &scratch) {
  Process process = compilerProcess(command, arguments, scratch.path());
  process.timeLimit = probeTimeLimit;
  return runToSuccess(process);
}

Error readToolkit(const CompileCommand &command, const ScratchFolder &scratch, Toolchain &result) {
  auto dryRun = ask(command, {"--dryrun", "-cubin", scratch.file("probe.cu")}, scratch);
  if (!dryRun)
    return dryRun.takeError();
  const auto variable = [&](StringRef name) { return variableIn(dryRun->err, name).str(); };
  const std::vector<Strings> steps = stepsIn(dryRun->err);
  Strings version;
  const Strings preprocessing = steps.empty() ? Strings() : steps.front();
  for (const StringRef word : preprocessing) {
    if (word.starts_with("-D__CUDACC_VER_"))
      version.push_back(word.split('=').second.str());
    if (word.starts_with("-D__CUDACC_VER_") || word.starts_with("-D__CUDA_API_VER_"))
      result.versionMacros.push_back(word.str());
  }
  if (version.empty())
    return failure("{0} does not answer --dryrun as nvcc does; name a real nvcc with --nvcc",
                   command.compiler);
  for (const Strings &step : steps)
    for (const StringRef word : step)
      if (!word.contains("tmpxft_") && !word.contains(scratch.path()))
        result.fingerprint += word.str() + " ";
  const std::string path = variable("PATH");
  result.nvcc = programOn("", command.compiler);
  result.version = llvm::join(version, ".");
  result.root = resolvePath(variable("TOP").empty() ? variable("_HERE_") + "/.." : variable("TOP"));
  result.ptxas = programOn(path, "ptxas");
  result.nvlink = programOn(path, "nvlink");
  result.libdevice = resolvePath("libdevice.10.bc", variable("NVVMIR_LIBRARY_DIR"));
  result.includeFolders = foldersIn(variable("INCLUDES") + " " + variable("SYSTEM_INCLUDES"));
  result.libraryFolders = foldersIn(variable("LIBRARIES"));
  result.hostCompiler = programOn(path, preprocessing.front());

  auto codes = ask(command, {"--list-gpu-code"}, scratch);
  if (!codes)
    return codes.takeError();
  auto archs = Arch::parseList(llvm::join(linesOf(codes->out), " "));
  if (!archs)
    return failure("cannot read the architectures of {0}: {1}", command.compiler,
                   llvm::toString(archs.takeError()));
  result.archs = *archs;
  llvm::sort(result.archs);
  return Error::success();
}

/// Finds which ptxas Clang runs, and queries the nvcc beside it for the toolkit's details.
Error readClangToolkit(const CompileCommand &command, const ScratchFolder &scratch,
                       Toolchain &result) {
  auto dryRun = ask(command,
                    {"-###", "-c", "--cuda-device-only", "--cuda-gpu-arch=sm_80",
                     "--no-cuda-version-check", scratch.file("probe.cu")},
                    scratch);
  if (!dryRun)
    return dryRun.takeError();
  const std::vector<Strings> steps = stepsIn(dryRun->err);
  const auto assembly =
      llvm::find_if(steps, [](const Strings &step) { return fileNameOf(step.front()) == "ptxas"; });
  if (assembly == steps.end())
    return failure("{0} finds no ptxas; give it --cuda-path", command.compiler);
  const CompileCommand nvcc{.compiler = joinPath(parentOf(resolvePath(assembly->front())), "nvcc"),
                            .folder = command.folder};
  if (Error error = readToolkit(nvcc, scratch, result))
    return error;
  result.ptxas = assembly->front();
  result.hostCompiler = programOn("", command.compiler);
  result.versionMacros.clear(); // this build does not see them
  return Error::success();
}

std::string programsOf(const Toolchain &toolchain) {
  return identityOf(toolchain.nvcc) + identityOf(toolchain.ptxas) +
         identityOf(toolchain.hostCompiler);
}

Error readHostCompiler(const CompileCommand &command, Toolchain &result) {
  Process process{.arguments = {result.hostCompiler, "-E", "-v", "-x", "c++", "/dev/null"},
                  .folder = command.folder,
                  .timeLimit = probeTimeLimit};
  for (const char *variable : includePathVariables) // Their folders belong to the command.
    process.environment[variable] = std::nullopt;
  if (command.kind == Compiler::Clang)
    llvm::append_range(process.arguments, command.toolchainArguments);
  auto output = runToSuccess(process);
  if (!output)
    return output.takeError();
  bool inList = false;
  for (const StringRef line : linesOf(output->err)) {
    if (result.hostVersion.empty() && line.contains(" version "))
      result.hostVersion = line.trim();
    if (inList && line.starts_with(" "))
      result.hostIncludeFolders.push_back(resolvePath(line.trim(), command.folder));
    else
      inList = line.starts_with("#include <...>");
  }
  return Error::success();
}

} // namespace

bool isToolkitHeaderFolder(const std::string &folder) {
  return exists(
      joinPath(fileNameOf(folder) == "cccl" ? parentOf(folder) : folder, "crt/host_defines.h"));
}

bool Toolchain::supports(Arch arch) const { return llvm::is_contained(archs, Arch{arch.number}); }

Strings installedNvccs() {
  Strings candidates;
  if (const auto onPath = llvm::sys::findProgramByName("nvcc"))
    candidates.push_back(*onPath);
  for (const char *variable : {"CUDA_HOME", "CUDA_PATH"})
    if (const char *home = std::getenv(variable))
      candidates.push_back(joinPath(home, "bin/nvcc"));
  for (const std::string &folder : nvidiaPipFolders())
    candidates.push_back(joinPath(folder, "bin/nvcc"));
  candidates.emplace_back("/usr/local/cuda/bin/nvcc");
#ifdef CUSPILL_FALLBACK_NVCC
  candidates.emplace_back(CUSPILL_FALLBACK_NVCC);
#endif
  std::set<std::string> versioned;
  std::error_code error;
  for (llvm::sys::fs::directory_iterator entry("/usr/local", error), end; !error && entry != end;
       entry.increment(error))
    if (fileNameOf(entry->path()).starts_with("cuda-"))
      versioned.insert(joinPath(entry->path(), "bin/nvcc"));
  llvm::append_range(candidates, llvm::reverse(versioned));

  std::set<std::string> seen;
  llvm::erase_if(candidates, [&](const std::string &nvcc) {
    return !llvm::sys::fs::can_execute(nvcc) || !seen.insert(resolvePath(nvcc)).second;
  });
  return candidates;
}

Expected<std::string> defaultNvcc() {
  const Strings found = installedNvccs();
  if (found.empty())
    return failure(
        "no CUDA toolkit found; put nvcc on PATH, set CUDA_HOME, or name it with --nvcc; "
        "pip installs one as 'cuda-toolkit[nvcc,cccl,cudart]'");
  return resolveFolderOf(found.front());
}

Expected<Toolchain> probeToolchain(const CompileCommand &command) {
  if (StringRef(command.compiler).contains('/') && !exists(command.compiler))
    return failure("its compiler {0} does not exist; install it, or name another with --nvcc",
                   command.compiler);
  if (!llvm::sys::findProgramByName(command.compiler))
    return failure("its compiler {0} is not on PATH; put it there, or name one with --nvcc",
                   command.compiler);
  const PhaseTimer timer("probing " + command.compiler);

  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  if (Error error = writeAtomically(scratch->file("probe.cu"), ""))
    return error;
  Toolchain result;
  if (Error error = command.kind == Compiler::Nvcc ? readToolkit(command, *scratch, result)
                                                   : readClangToolkit(command, *scratch, result))
    return error;
  if (Error error = readHostCompiler(command, result))
    return error;
  result.fingerprint = digest({result.fingerprint, programsOf(result), result.hostVersion,
                               llvm::join(result.hostIncludeFolders, ":")});
  return result;
}

Expected<Toolchain> ToolchainCache::probe(const CompileCommand &command) {
  const std::scoped_lock lock(mutex);
  Strings key = command.toolchainArguments;
  key.push_back(command.compiler);
  if (const auto found = known.find(key);
      found != known.end() && found->second.programs == programsOf(found->second.toolchain))
    return found->second.toolchain;
  auto toolchain = probeToolchain(command);
  if (toolchain)
    known[key] = {programsOf(*toolchain), *toolchain};
  return toolchain;
}

Expected<CompileCommand> withToolkit(CompileCommand command, const std::string &nvcc,
                                     ToolchainCache &toolchains) {
  const auto found =
      llvm::sys::findProgramByName(isFolder(nvcc) ? joinPath(nvcc, "bin/nvcc") : nvcc);
  if (!found || !llvm::sys::fs::can_execute(*found))
    return failure("--nvcc {0}: there is no such program", nvcc);
  const std::string program = resolveFolderOf(*found);
  if (command.kind == Compiler::Nvcc) {
    command.compiler = program;
  } else {
    auto toolkit = toolchains.probe({.compiler = program, .folder = command.folder});
    if (!toolkit)
      return toolkit.takeError();
    command.toolchainArguments.push_back("--cuda-path=" + toolkit->root);
  }
  // The build's own toolkit must not shadow the chosen one, but may still supply cuBLAS's headers.
  for (PathOption &option : command.paths)
    if (option.flag != "-include" && !option.isFromEnvironment() &&
        isToolkitHeaderFolder(option.path))
      option.flag = "-idirafter";
  return command;
}

Process compilerProcess(const CompileCommand &command, const Strings &arguments,
                        const std::string &scratch) {
  // parseCommand has put the two variables' flags into the command already.
  Process process{.arguments = {command.compiler},
                  .folder = command.folder,
                  .environment = {{"TMPDIR", scratch},
                                  {"NVCC_PREPEND_FLAGS", std::nullopt},
                                  {"NVCC_APPEND_FLAGS", std::nullopt}}};
  // A snapshot may have moved the folders that these variables name.
  for (const char *variable : includePathVariables)
    process.environment[variable] = std::nullopt;
  for (const PathOption &option : command.paths)
    if (option.isFromEnvironment()) {
      std::optional<std::string> &folders = process.environment[option.flag];
      folders = (folders ? *folders + ":" : "") + option.path;
    }
  // nvcc asks the gcc on PATH for its version, and then runs the one in its own folder. They differ
  // in a conda environment that is not activated.
  const std::string home = parentOf(programOn("", command.compiler));
  if (const char *path = std::getenv("PATH");
      path != nullptr && exists(joinPath(home, "nvcc.profile")) && exists(joinPath(home, "gcc")))
    process.environment["PATH"] = home + ":" + path;
  llvm::append_range(process.arguments, command.toolchainArguments);
  llvm::append_range(process.arguments, arguments);
  return process;
}

std::vector<Strings> stepsIn(StringRef dryRun) {
  std::vector<Strings> steps;
  for (StringRef line : linesOf(dryRun)) {
    if (!line.consume_front("#$ ") && !line.starts_with(" \""))
      continue;
    Strings words = wordsOf(line);
    if (!words.empty() && !StringRef(words.front()).contains('='))
      steps.push_back(std::move(words));
  }
  return steps;
}

} // namespace cuspill
