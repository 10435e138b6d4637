#include "compile/Compile.h"

#include "compile/Assembly.h"
#include "compile/CompileCache.h"
#include "compile/Driver.h"
#include "compile/Recording.h"
#include "support/Log.h"
#include "support/SourceSummary.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <set>

namespace cuspill {

namespace {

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
  if (Error error = driver.writeForPtxas(*ptx))
    return error;
  auto log = assemble(job, *ptx, driver.ptxas(ptxasStep), cache, AssemblyOf::Build);
  if (!log)
    return failure("{0}", replaceAll(llvm::toString(log.takeError()), scratch.path() + "/", ""));
  auto cubin = exists(driver.cubinFile()) ? readBytes(driver.cubinFile()) : std::string();
  if (!cubin)
    return cubin.takeError();
  return DeviceCode{job.target,        job.stage(), std::move(*ptx),     std::move(*log),
                    std::move(*cubin), job.paths,   std::move(*messages)};
}

} // namespace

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
