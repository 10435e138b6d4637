#include "compile/Compile.h"

#include "compile/Assembly.h"
#include "compile/CompileCache.h"
#include "compile/Recording.h"
#include "project/NvccQuoting.h"
#include "support/Log.h"
#include "support/SourceSummary.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/VersionTuple.h>

#include <set>

namespace cuspill {

namespace {

constexpr StringRef cubinName = "device.cubin";

/// Runs the job's compiler with the job's flags. Each caller adds the flag that selects a phase.
class Driver {
public:
  Driver(const Job &job, const ScratchFolder &scratch) : job(job), scratch(scratch) {}

  /// Returns the preprocessed text that nvcc kept while it wrote the PTX, or else runs the
  /// preprocessor.
  Expected<std::string> preprocessed() const {
    if (const std::string kept =
            scratch.file(llvm::sys::path::stem(job.command.file).str() + ".cpp1.ii");
        exists(kept))
      return readBytes(kept);
    auto output = run({"-E"});
    if (!output)
      return output.takeError();
    return std::move(output->out);
  }

  /// Returns the compiler's warnings.
  Expected<std::string> writePtx() const {
    Strings arguments{isNvcc() ? "-ptx" : "-S", "-o", ptxFile()};
    if (isNvcc() && job.compilerWrapper.empty())
      llvm::append_values(arguments, "--keep", "--keep-dir", scratch.path());
    auto output = run(arguments, job.compilerWrapper);
    if (!output)
      return output.takeError();
    return std::move(output->err);
  }

  /// The steps of a compile to a cubin. The last is ptxas, with the options that the driver gives.
  Expected<std::vector<Strings>> steps() const {
    auto output = isNvcc() ? run({"--dryrun", "-cubin", "-code=" + job.target.arch.name()})
                           : run({"-###", "-c"});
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

  std::string ptxFile() const { return scratch.file("device.ptx"); }

private:
  bool isNvcc() const { return job.command.kind == Compiler::Nvcc; }

  Expected<ProcessOutput> run(Strings arguments, const Strings &wrapper = {}) const {
    const CompileCommand &command = job.command;
    auto file = isNvcc() ? nvccSourceArgument(command.file) : command.file;
    if (!file)
      return file.takeError();
    std::vector<PathOption> paths = command.paths;
    llvm::erase_if(paths, std::mem_fn(&PathOption::isFromEnvironment));
    if (isNvcc())
      llvm::append_range(arguments, nvccPathArguments(paths));
    else
      for (const PathOption &option : paths)
        llvm::append_values(arguments, option.flag, option.path);
    llvm::append_range(arguments, command.arguments);
    llvm::append_range(arguments, isNvcc() ? nvccTargetArguments() : clangTargetArguments());
    arguments.push_back(*file);
    Process process = compilerProcess(command, arguments, scratch.path());
    process.arguments.insert(process.arguments.begin(), wrapper.begin(), wrapper.end());
    process.timeLimit = job.timeLimit;
    auto output = runToSuccess(process);
    if (!output) // Neither folder is there when the user reads the message.
      return failure("{0}", job.paths.withoutMirror(replaceAll(llvm::toString(output.takeError()),
                                                               scratch.path() + "/", "")));
    return output;
  }

  Strings nvccTargetArguments() const {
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

  Strings clangTargetArguments() const {
    return {"--cuda-device-only",
            "--cuda-gpu-arch=" + job.target.ptx.name(),
            "-gline-tables-only",
            "-w",
            "-x",
            "cuda"};
  }

  const Job &job;
  const ScratchFolder &scratch;
};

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
Error writeForPtxas(const Job &job, const Driver &driver, StringRef ptx) {
  llvm::VersionTuple version;
  const bool marksSpills =
      version.tryParse(job.toolchain.version) || version >= llvm::VersionTuple(12, 8);
  if (marksSpills || job.command.options.debug)
    return writeAtomically(driver.ptxFile(), ptx);
  return writeAtomically(driver.ptxFile(), withoutDirectives(ptx, {".loc\t", ".loc "}));
}

Process ptxasProcess(const Job &job, const Driver &driver, const Strings &step,
                     const ScratchFolder &scratch) {
  Process ptxas{.arguments = {job.toolchain.ptxas, "-v", "-arch=" + job.target.arch.name(), "-o",
                              scratch.file(cubinName), driver.ptxFile()},
                .folder = job.command.folder,
                .timeLimit = job.timeLimit};
  llvm::append_range(ptxas.arguments, ptxasOptions(step, scratch));
  return ptxas;
}

Expected<DeviceCode> build(const Job &job, const Driver &driver, const Strings &ptxasStep,
                           const ScratchFolder &scratch, const Cache &cache) {
  auto messages = driver.writePtx();
  auto ptx = readIfPresent(driver.ptxFile());
  // From CUDA 13 nvcc has ptxas verify the PTX that it has written, which fails for OptiX's calls.
  if (ptx && !interrupted() && isOptixModule(*ptx)) {
    logIfError(messages.takeError(), "not assembling an OptiX module");
    return DeviceCode{job.target, job.stage(), std::move(*ptx), "", "", job.paths};
  }
  if (!messages)
    return messages.takeError();
  if (!ptx)
    return failure("{0} wrote no PTX", fileNameOf(job.command.compiler));
  if (Error error = writeForPtxas(job, driver, *ptx))
    return error;
  auto log =
      assemble(job, *ptx, ptxasProcess(job, driver, ptxasStep, scratch), cache, AssemblyOf::Build);
  if (!log)
    return failure("{0}", replaceAll(llvm::toString(log.takeError()), scratch.path() + "/", ""));
  auto cubin = exists(scratch.file(cubinName)) ? readBytes(scratch.file(cubinName)) : std::string();
  if (!cubin)
    return cubin.takeError();
  return DeviceCode{job.target,        job.stage(), std::move(*ptx),     std::move(*log),
                    std::move(*cubin), job.paths,   std::move(*messages)};
}

} // namespace

Expected<DeviceCode> underCap(const Job &job, const DeviceCode &code, const Strings &symbols,
                              unsigned cap, const Cache &cache) {
  DeviceCode result{
      .target = code.target,
      .stage = code.stage,
      .ptx = withoutDirectives(code.ptx, {".maxntid", ".minnctapersm", ".maxnreg", ".reqntid"}),
      .paths = code.paths};
  const std::string entries = "--entry=" + llvm::join(symbols, ",");
  const std::string key =
      digest({"capped", compileKeyOf(job), result.ptx, entries, std::to_string(cap)});
  if (result.log = cache.get(key).value_or(""); !result.log.empty())
    return result;
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  const Driver driver(job, *scratch);
  auto steps = driver.steps();
  if (!steps)
    return steps.takeError();
  Strings &step = steps->back();
  for (auto word = step.begin(); word != step.end();) {
    const auto [name, value] = StringRef(*word).ltrim('-').split('=');
    const bool caps = llvm::is_contained({"maxrregcount", "maxntid", "minnctapersm"}, name);
    word = caps ? step.erase(word, word + (value.empty() && word + 1 != step.end() ? 2 : 1))
                : word + 1;
  }
  step.push_back(entries);
  if (cap != 0)
    step.push_back(formatted("-maxrregcount={0}", cap));
  if (Error error = writeForPtxas(job, driver, result.ptx))
    return error;
  auto output = runToSuccess(ptxasProcess(job, driver, step, *scratch));
  if (!output)
    return output.takeError();
  result.log = output->err + output->out;
  cache.put(key, result.log);
  return result;
}

Expected<std::string> assembleAgain(const Job &job, const DeviceCode &code,
                                    const Strings &symbols) {
  constexpr size_t longestArgument = 100'000;
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  const Driver driver(job, *scratch);
  auto steps = driver.steps();
  if (!steps)
    return steps.takeError();
  if (const std::string entries = llvm::join(symbols, ","); entries.size() <= longestArgument)
    steps->back().push_back("--entry=" + entries);
  if (Error error = writeForPtxas(job, driver, code.ptx))
    return error;
  if (auto output = runToSuccess(ptxasProcess(job, driver, steps->back(), *scratch)); !output)
    return output.takeError();
  return readBytes(scratch->file(cubinName));
}

std::optional<DeviceCode> findDeviceCode(const Job &job, const Cache &cache, BuildRecords records) {
  if (auto cached = cachedDeviceCode(job, cache))
    return cached;
  auto recorded = records == BuildRecords::Use ? recordedCompile(job, cache) : std::nullopt;
  return recorded ? std::optional(std::move(recorded->code)) : std::nullopt;
}

Expected<DeviceCode> compile(const Job &job, const Cache &cache, BuildRecords records) {
  if (auto known = findDeviceCode(job, cache, records))
    return std::move(*known);
  const PhaseTimer timer("compiling " + describe(job));
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  const Driver driver(job, *scratch);
  auto steps = driver.steps();
  if (!steps)
    return steps.takeError();
  const int64_t start = changeTimeOf(scratch->path());
  auto code = build(job, driver, steps->back(), *scratch, cache);
  if (code && cache.enabled())
    if (const auto source = valueOrLog(driver.preprocessed(), "not caching " + describe(job)))
      cacheDeviceCode(job, filesIn(*source, job.command.folder), start, *code, cache);
  return code;
}

bool isOptixModule(StringRef ptx) {
  static const llvm::Regex marks(
      "(^|[ \t,;{])_optix_[a-z]|\\.(entry|func).* __(raygen|miss|closesthit|anyhit|intersection|"
      "exception|direct_callable|continuation_callable)__");
  return llvm::any_of(linesOf(ptx), [](StringRef line) {
    return (line.contains("_optix_") || line.contains(".entry") || line.contains(".func")) &&
           !line.ltrim().starts_with(".file") && marks.match(line.split("//").first);
  });
}

Strings filesIn(StringRef preprocessed, StringRef folder) {
  std::set<StringRef> spellings;
  for (const StringRef line : linesOf(preprocessed))
    if (line.starts_with("# ") && line.contains('"')) // # 12 "path" flags
      spellings.insert(line.slice(line.find('"') + 1, line.rfind('"')));
  // nvcc reaches its own headers through bin/.., and often through a link.
  std::map<std::string, std::string> toolkitFolders;
  Strings files;
  for (const StringRef spelling : spellings) {
    if (spelling.starts_with("<") || spelling.ends_with("//")) // With -g, GCC names its folder too.
      continue;
    std::string file = joinPath(folder, unescaped(spelling));
    if (StringRef(file).contains("/bin/../")) {
      const auto [entry, added] = toolkitFolders.try_emplace(parentOf(file));
      if (added)
        entry->second = resolvePath(entry->first);
      file = joinPath(entry->second, fileNameOf(file));
    }
    files.push_back(std::move(file));
  }
  return files;
}

Expected<Dependencies> dependenciesOf(const Job &job, const Cache &cache) {
  if (auto known = cachedDependencies(job, cache))
    return std::move(*known);
  if (auto recorded = recordedCompile(job, cache))
    return dependenciesFrom(job, std::move(recorded->files));
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  const int64_t start = changeTimeOf(scratch->path());
  auto source = Driver(job, *scratch).preprocessed();
  if (!source)
    return source.takeError();
  return cacheDependencies(job, filesIn(*source, job.command.folder), start, cache);
}

} // namespace cuspill
