#include "compile/WholeFile.h"

#include "compile/CompileCache.h"
#include "compile/Driver.h"
#include "support/FileKinds.h"
#include "support/Log.h"
#include "support/SourceSummary.h"

#include <set>

namespace cuspill {
namespace {

Strings argumentsFor(llvm::ArrayRef<Job> jobs, bool isNvcc) {
  Strings arguments = jobs.front().command.warningArguments;
  for (const Job &job : jobs) {
    const Target &target = job.target;
    const std::string argument =
        isNvcc ? formatted("-gencode=arch={0},code={1}", target.ptx.virtualName(),
                           target.jit ? target.ptx.virtualName() : target.arch.name())
               : "--cuda-gpu-arch=" + target.ptx.name();
    if (!llvm::is_contained(arguments, argument))
      arguments.push_back(argument);
  }
  if (isNvcc)
    arguments.emplace_back("-Wno-deprecated-gpu-targets");
  llvm::append_values(arguments, "-x", isNvcc ? "cu" : "cuda");
  return arguments;
}

/// The files that any side has read, from the preprocessed texts that nvcc has kept.
Strings filesReadIn(const ScratchFolder &scratch, const std::string &folder) {
  const auto isPreprocessed = [](StringRef path) { return path.ends_with(".ii"); };
  std::set<std::string> files;
  for (const std::string &kept : filesUnder(scratch.path(), isPreprocessed).files)
    for (std::string &file : filesIn(readIfPresent(kept).value_or(""), folder))
      if (!isWithin(file, scratch.path()) && exists(file))
        files.insert(std::move(file));
  return {files.begin(), files.end()};
}

} // namespace

Expected<std::string> compileWhole(llvm::ArrayRef<Job> jobs, const Cache &cache) {
  const Job &job = jobs.front();
  const bool isNvcc = job.command.kind == Compiler::Nvcc;
  const Strings arguments = argumentsFor(jobs, isNvcc);
  Job cached = job; // It stands for the whole compile in the cache, and is never run.
  cached.target = {};
  llvm::append_range(cached.command.arguments, arguments);
  if (auto known = cachedDeviceCode(cached, cache))
    return std::move(known->messages);

  const PhaseTimer timer("compiling the whole of " + relativeTo(job.command.file, job.paths.root));
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  const int64_t start = changeTimeOf(scratch->path());
  const bool keeps = isNvcc && job.compilerWrapper.empty();
  Strings phase{"-c", "-o", scratch->file("whole.o")};
  if (keeps)
    llvm::append_values(phase, "--keep", "--keep-dir", scratch->path());
  auto output = Driver(job, *scratch).run(phase, arguments, job.compilerWrapper);
  if (!output)
    return output.takeError();
  const std::string messages = output->err + output->out;
  if (keeps && cache.enabled())
    cacheDeviceCode(cached, filesReadIn(*scratch, job.command.folder), start,
                    {.messages = messages}, cache);
  return messages;
}

} // namespace cuspill
