#include "measure/Compile.h"

#include "support/Archive.h"
#include "support/Files.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace cuspill {

static auto fields(Compilation &v) { return std::tie(v.ptx, v.log, v.cubin, v.paths); }

namespace {

/// Changes when a cache entry's meaning does.
constexpr const char *cacheFormat = "compilation 1";

Strings nvccPathArguments(const PathOption &option) {
  if (option.flag == "-iquote" || option.flag == "-idirafter")
    return {nvccHostFlag(option.flag + option.path)};
  return {option.flag + "=" + replaceAll(option.path, ",", "\\,")};
}

/// The job's compiler, up to the phase that the caller adds.
class Driver {
public:
  Driver(const Job &job, const ScratchFolder &scratch) : job(job), scratch(scratch) {}

  Expected<std::string> preprocess() const {
    auto output = run({"-E"});
    if (!output)
      return output.takeError();
    return std::move(output->out);
  }

  Error writePtx() const { return run({isNvcc() ? "-ptx" : "-S", "-o", ptxFile()}).takeError(); }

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
    return steps;
  }

  std::string ptxFile() const { return scratch.file("device.ptx"); }

private:
  bool isNvcc() const { return job.command.kind == Compiler::Nvcc; }

  Expected<ProcessOutput> run(Strings arguments) const {
    const CompileCommand &command = job.command;
    for (const PathOption &option : command.paths)
      llvm::append_range(arguments,
                         isNvcc() ? nvccPathArguments(option) : Strings{option.flag, option.path});
    llvm::append_range(arguments, command.arguments);
    llvm::append_range(arguments, isNvcc() ? nvccTargetArguments() : clangTargetArguments());
    arguments.push_back(command.file);
    Process process = compilerProcess(command, arguments, scratch.path());
    process.timeLimit = job.timeLimit;
    return runToSuccess(process);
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
             !llvm::is_contained({"-w", "--disable-warnings", "-Werror", "--warning-as-error"},
                                 word))
      options.push_back(word.str());
  }
  return options;
}

/// The key holds the preprocessed source itself, so no change to a header, a macro or the include
/// path can escape it. It leaves out where the checkout is.
Expected<std::string> cacheKey(const Job &job, const Driver &driver,
                               const std::vector<Strings> &steps, const ScratchFolder &scratch) {
  auto source = driver.preprocess();
  if (!source)
    return source.takeError();
  const Toolchain &toolchain = job.toolchain;
  Strings parts{cacheFormat,
                job.target.label(),
                toolchain.version,
                identityOf(toolchain.nvcc),
                identityOf(toolchain.ptxas),
                identityOf(toolchain.hostCompiler),
                std::move(*source)};
  for (const Strings &step : steps)
    for (const StringRef word : step)
      if (!word.contains("tmpxft_") && !word.contains(scratch.path()) &&
          !word.starts_with("-cuid="))
        parts.push_back(word.str());
  for (std::string &part : parts)
    part = replaceAll(part, job.paths.root, "<root>");
  return digest(parts);
}

Expected<Compilation> build(const Job &job, const Driver &driver, const Strings &ptxasStep,
                            const ScratchFolder &scratch) {
  if (Error error = driver.writePtx())
    return error;
  const std::string cubinFile = scratch.file("device.cubin");
  Process ptxas{.arguments = {job.toolchain.ptxas, "-v", "-arch=" + job.target.arch.name(), "-o",
                              cubinFile, driver.ptxFile()},
                .folder = job.command.folder,
                .timeLimit = job.timeLimit};
  llvm::append_range(ptxas.arguments, ptxasOptions(ptxasStep, scratch));
  auto output = runToSuccess(ptxas);
  if (!output)
    return failure("{0}", replaceAll(llvm::toString(output.takeError()), scratch.path() + "/", ""));
  auto ptx = readBytes(driver.ptxFile());
  if (!ptx)
    return ptx.takeError();
  auto cubin = readBytes(cubinFile);
  if (!cubin)
    return cubin.takeError();
  return Compilation{std::move(*ptx), output->err + output->out, std::move(*cubin), job.paths};
}

} // namespace

Expected<Compilation> compile(const Job &job, const Cache &cache) {
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  const Driver driver(job, *scratch);
  auto steps = driver.steps();
  if (!steps)
    return steps.takeError();
  if (!cache.enabled())
    return build(job, driver, steps->back(), *scratch);

  auto key = cacheKey(job, driver, *steps, *scratch);
  if (!key)
    return key.takeError();
  if (const auto entry = cache.get(*key))
    if (auto cached = unpack<Compilation>(*entry))
      return std::move(*cached);
  auto compilation = build(job, driver, steps->back(), *scratch);
  // A file that was saved meanwhile would put new code under the old key.
  if (compilation && llvm::expectedToOptional(cacheKey(job, driver, *steps, *scratch)) == *key)
    cache.put(*key, pack(*compilation));
  return compilation;
}

std::optional<Compilation> cachedCompilation(const Job &job, const Cache &cache) {
  const auto scratch =
      cache.enabled() ? llvm::expectedToOptional(ScratchFolder::create()) : std::nullopt;
  if (!scratch)
    return std::nullopt;
  const Driver driver(job, *scratch);
  const auto steps = llvm::expectedToOptional(driver.steps());
  const auto key =
      steps ? llvm::expectedToOptional(cacheKey(job, driver, *steps, *scratch)) : std::nullopt;
  return key ? unpack<Compilation>(cache.get(*key).value_or("")) : std::nullopt;
}

Expected<Strings> includedFiles(const Job &job) {
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  auto source = Driver(job, *scratch).preprocess();
  if (!source)
    return source.takeError();
  std::set<StringRef> spellings;
  for (const StringRef line : linesOf(*source))
    if (line.starts_with("# ") && line.contains('"')) // # 12 "path" flags
      spellings.insert(line.slice(line.find('"') + 1, line.rfind('"')));
  Strings files;
  for (const StringRef spelling : spellings)
    files.push_back(resolvePath(unescaped(spelling), job.command.folder));
  return files;
}

} // namespace cuspill
