#include "compile/Recording.h"

#include "compile/CompileCache.h"
#include "support/Archive.h"
#include "support/BuildId.h"
#include "support/Log.h"
#include "support/SourceSummary.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

namespace cuspill {
namespace {

/// A file's change time. Hashing every header would slow the build, so the check that uses the
/// recording hashes the files, if their times are unchanged.
struct Stamp {
  std::string file;
  int64_t time = 0;
};
auto fields(Stamp &v) { return std::tie(v.file, v.time); }

struct Recording {
  int64_t start = 0;
  std::vector<Stamp> stamps;
  DeviceCode code;
};
auto fields(Recording &v) { return std::tie(v.start, v.stamps, v.code); }

std::string programIdentity(const std::string &name) {
  const auto found = llvm::sys::findProgramByName(name);
  return found ? identityOf(resolvePath(*found)) : name;
}

std::string keyOf(const CompileCommand &command, const Target &target) {
  Strings parts{"recording",
                buildId(),
                target.label(),
                target.ptx.name(),
                command.file,
                command.folder,
                programIdentity(command.compiler),
                programIdentity("gcc")};
  for (const char *variable :
       {"NVCC_CCBIN", "INCLUDES", "PTXAS_FLAGS", "CUDAFE_FLAGS", "NVVM_FLAGS"})
    parts.emplace_back(StringRef(std::getenv(variable)));
  llvm::append_range(parts, command.toolchainArguments);
  llvm::append_range(parts, command.arguments);
  llvm::append_range(parts, command.ptxasFileOptions);
  for (const PathOption &option : command.paths)
    parts.push_back(option.flag + option.path);
  for (const Target &other : command.code.targets) // they make __CUDA_ARCH_LIST__
    parts.push_back(other.ptx.name());
  llvm::append_range(parts, namesOf(command.code.embeddedPtx));
  return digest(parts);
}

/// nvcc names an architecture in a file's name only where there are several.
std::optional<std::string> keptFile(const std::string &stem, const Strings &infixes,
                                    StringRef extension) {
  for (const std::string &infix : infixes)
    if (const std::string path = stem + infix + extension.str(); exists(path))
      return readIfPresent(path);
  return std::nullopt;
}

/// ptxas prints these as information, and does so without -v too.
bool isPerformanceLoss(StringRef line) { return line.contains("Potential Performance Loss"); }

/// Extracts one architecture's ptxas log. Each ptxas run prints its warnings, the file's memory
/// usage, and then its kernels. Returns nothing if two runs were for the architecture, since they
/// cannot be told apart.
std::optional<std::string> logFor(Arch arch, StringRef messages) {
  Strings runs(1);
  std::string warnings;
  for (const StringRef line : linesOf(messages)) {
    if (line.starts_with("ptxas warning") || isPerformanceLoss(line))
      warnings += line.str() + "\n";
    else if (line.starts_with("ptxas info") && line.contains(" bytes gmem"))
      runs.push_back(std::exchange(warnings, ""));
    else
      runs.back() += line.str() + "\n";
  }
  const std::string mark = formatted("' for '{0}'", arch.name());
  llvm::erase_if(runs, [&](StringRef run) { return !run.contains(mark); });
  if (runs.size() > 1)
    return std::nullopt;
  return runs.empty() ? "" : runs.front();
}

} // namespace

bool isRecordable(const CompileCommand &command) {
  return command.kind == Compiler::Nvcc && !command.options.relocatable && !command.options.debug &&
         !command.code.targets.empty();
}

// This avoids -Xptxas=-v, which would also be added to the options with which the driver assembles
// the embedded PTX. nvcc_wrapper passes --keep-dir on only as one word.
Strings recordingFlags(const std::string &folder) {
  return {"--resource-usage", "--keep", "--keep-dir=" + folder};
}

std::string withoutFigures(StringRef messages) {
  std::string rest;
  for (const StringRef line : linesOf(messages))
    if (isPerformanceLoss(line) ||
        (!line.starts_with("ptxas info") && !line.starts_with("nvlink info") &&
         !line.ends_with("bytes spill loads")))
      rest += line.str() + "\n";
  return rest;
}

void recordCompile(const CompileCommand &command, const std::string &folder, StringRef messages,
                   int64_t start, const Cache &cache) {
  const std::string stem = joinPath(folder, llvm::sys::path::stem(command.file));
  for (const Target &target : command.code.targets) {
    const std::string ptxName = "." + target.ptx.virtualName();
    const std::string archName = "." + target.arch.name();
    const auto source = keptFile(stem, {ptxName, ""}, ".cpp1.ii");
    auto ptx = keptFile(stem, {ptxName, ""}, ".ptx");
    auto cubin = keptFile(stem, {ptxName + archName, ptxName, archName, ""}, ".cubin");
    auto log = logFor(target.arch, messages);
    if (!source || !ptx || !cubin || !log ||
        (log->empty() && StringRef(*ptx).contains(".entry "))) {
      vlog("not recording {0} for {1}: nvcc's kept files or its log cannot be matched to that "
           "target",
           command.file, target.label());
      continue;
    }
    // The cubin is needed only for the lines that spill.
    if (StringRef(*log).count(" 0 bytes spill stores") == StringRef(*log).count("spill stores"))
      cubin->clear();
    Recording recording{
        start, {}, {target, Stage::Final, std::move(*ptx), std::move(*log), std::move(*cubin)}};
    recording.code.messages = withoutFigures(messages);
    for (const std::string &file : filesIn(*source, command.folder))
      recording.stamps.push_back({file, changeTimeOf(file)});
    cache.put(keyOf(command, target), pack(std::move(recording)));
  }
}

std::optional<RecordedCompile> recordedCompile(const Job &job, const Cache &cache) {
  if (job.target.jit || !cache.enabled())
    return std::nullopt;
  auto recording = unpack<Recording>(cache.get(keyOf(job.command, job.target)).value_or(""));
  if (!recording)
    return std::nullopt;
  const auto outdated = [&](StringRef reason) {
    vlog("the build's record of {0} is out of date: {1}", describe(job), reason);
    return std::nullopt;
  };
  Strings files;
  for (const Stamp &stamp : recording->stamps) {
    if (changeTimeOf(stamp.file) != stamp.time)
      return outdated(stamp.file + " has changed");
    files.push_back(stamp.file);
  }
  for (const std::string &program : {job.toolchain.ptxas, job.toolchain.hostCompiler})
    if (changeTimeOf(program) >= recording->start)
      return outdated(program + " has changed");
  if (!isUnchangedSince(job, files, recording->start))
    return outdated("a new file could hide one of its headers");
  vlog("using the build's own compile of {0}", describe(job));
  recording->code.target = job.target;
  recording->code.paths = job.paths;
  return RecordedCompile{std::move(recording->code), std::move(files)};
}

} // namespace cuspill
