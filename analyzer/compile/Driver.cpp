#include "compile/Driver.h"

#include "compile/Assembly.h"
#include "project/NvccQuoting.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/VersionTuple.h>

namespace cuspill {
namespace {

constexpr StringRef sharedFolderHint =
    "if the launcher compiles on another machine, set TMPDIR to a folder that both machines see";

Strings nvccTargetArguments(const Job &job) {
  Strings arguments{"-arch=" + job.target.ptx.virtualName(),
                    "-Wno-deprecated-gpu-targets",
                    nvccHostFlag("-U__CUDA_ARCH_LIST__"),
                    nvccHostFlag("-D__CUDA_ARCH_LIST__=" + job.archList),
                    "-x",
                    "cu"};
  if (!job.command.options.debug)
    arguments.emplace_back("-lineinfo");
  return arguments;
}

Strings clangTargetArguments(const Job &job) {
  return {"--cuda-device-only",
          "--cuda-gpu-arch=" + job.target.ptx.name(),
          "-gline-tables-only",
          "-w",
          "-x",
          "cuda"};
}

/// The step's options without its files, its architecture, and what would hide or escalate a
/// warning.
Strings ptxasOptions(const Strings &step, const ScratchFolder &scratch) {
  Strings options;
  for (size_t at = 1; at < step.size(); ++at) {
    const StringRef word = step[at];
    if (llvm::is_contained({"-o", "--output-file", "-arch", "--gpu-name"}, word))
      ++at;
    else if (!word.starts_with(scratch.path()) && !word.starts_with("-arch=") &&
             !hidesOrEscalatesWarnings(word))
      options.push_back(word.str());
  }
  return options;
}

} // namespace

Expected<std::string> Driver::preprocessed() const {
  if (const std::string kept =
          scratch.file(llvm::sys::path::stem(job.command.file).str() + ".cpp1.ii");
      exists(kept))
    return readBytes(kept);
  auto output = runForTarget({"-E"});
  if (!output)
    return output.takeError();
  return std::move(output->out);
}

Expected<std::string> Driver::writePtx() const {
  Strings arguments{isNvcc() ? "-ptx" : "-S", "-o", ptxFile()};
  if (isNvcc() && job.compilerWrapper.empty())
    llvm::append_values(arguments, "--keep", "--keep-dir", scratch.path());
  auto output = runForTarget(arguments, job.compilerWrapper);
  if (!output)
    return output.takeError();
  if (!job.compilerWrapper.empty() && !exists(ptxFile()))
    return failure("{0} ended well, but the compiler's output is missing\n  {1}",
                   fileNameOf(job.compilerWrapper.front()), sharedFolderHint);
  return std::move(output->err);
}

Expected<std::vector<Strings>> Driver::steps() const {
  auto output = isNvcc() ? runForTarget({"--dryrun", "-cubin", "-code=" + job.target.arch.name()})
                         : runForTarget({"-###", "-c"});
  if (!output)
    return output.takeError();
  std::vector<Strings> steps = stepsIn(output->err);
  while (!steps.empty() && fileNameOf(steps.back().front()) != "ptxas")
    steps.pop_back();
  if (steps.empty())
    return failure("{0} would not run ptxas with these flags, so there is nothing to measure",
                   job.command.compiler);
  Strings files;
  steps.back() = withoutOptionsFiles(steps.back(), files);
  llvm::append_range(steps.back(), job.command.ptxasFileOptions);
  return steps;
}

Expected<ProcessOutput> Driver::runForTarget(Strings arguments, const Strings &wrapper) const {
  return run(std::move(arguments), isNvcc() ? nvccTargetArguments(job) : clangTargetArguments(job),
             wrapper);
}

Expected<ProcessOutput> Driver::run(Strings first, const Strings &last,
                                    const Strings &wrapper) const {
  const CompileCommand &command = job.command;
  auto file = isNvcc() ? nvccSourceArgument(command.file) : command.file;
  if (!file)
    return file.takeError();
  std::vector<PathOption> paths = command.paths;
  llvm::erase_if(paths, std::mem_fn(&PathOption::isFromEnvironment));
  Strings arguments = std::move(first);
  if (isNvcc())
    llvm::append_range(arguments, nvccPathArguments(paths));
  else
    for (const PathOption &option : paths)
      llvm::append_values(arguments, option.flag, option.path);
  llvm::append_range(arguments, command.arguments);
  llvm::append_range(arguments, last);
  arguments.push_back(*file);
  Process process = compilerProcess(command, arguments, scratch.path());
  process.arguments.insert(process.arguments.begin(), wrapper.begin(), wrapper.end());
  process.timeLimit = job.timeLimit;
  auto output = runToSuccess(process);
  if (output)
    return output;
  std::string message = llvm::toString(output.takeError());
  if (!wrapper.empty() && StringRef(message).contains(scratch.path()))
    message += formatted("\n  {0}", sharedFolderHint);
  // Neither folder is there when the user reads the message.
  return failure("{0}", job.paths.withoutMirror(replaceAll(message, scratch.path() + "/", "")));
}

std::string withoutDirectives(StringRef ptx, llvm::ArrayRef<StringRef> directives) {
  std::string rest;
  for (const StringRef line : linesOf(ptx)) {
    if (llvm::none_of(directives, [&](StringRef name) { return line.ltrim().starts_with(name); }))
      rest += line;
    rest += '\n';
  }
  return rest;
}

/// ptxas needs line information only for spill marks, which exist from CUDA 12.8. Line information
/// for inlined code can crash the ptxas of CUDA 12.0.
Error Driver::writeForPtxas(StringRef ptx) const {
  llvm::VersionTuple version;
  const bool marksSpills =
      version.tryParse(job.toolchain.version) || version >= llvm::VersionTuple(12, 8);
  if (marksSpills || job.command.options.debug)
    return writeAtomically(ptxFile(), ptx);
  return writeAtomically(ptxFile(), withoutDirectives(ptx, {".loc\t", ".loc "}));
}

Process Driver::ptxas(const Strings &step) const {
  Process process{.arguments = {job.toolchain.ptxas, "-v", "-arch=" + job.target.arch.name(), "-o",
                                cubinFile(), ptxFile()},
                  .folder = job.command.folder,
                  .timeLimit = job.timeLimit};
  llvm::append_range(process.arguments, ptxasOptions(step, scratch));
  return process;
}

} // namespace cuspill
