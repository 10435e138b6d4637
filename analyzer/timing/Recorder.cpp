#include "timing/Recorder.h"

#include "model/KernelName.h"
#include "support/PipPackages.h"
#include "timing/Cupti.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <fstream>

// The library is part of the executable, so that one file is all that the GPU's machine needs.
asm(".pushsection .rodata\n"
    "cuspillRecorderStart: .incbin \"" CUSPILL_RECORDER "\"\n"
    "cuspillRecorderEnd:\n"
    ".popsection");
extern "C" __attribute__((visibility("hidden"))) const char cuspillRecorderStart[],
    cuspillRecorderEnd[];

namespace cuspill {
namespace {

namespace fs = llvm::sys::fs;

constexpr StringRef libraryName = "librecorder.so";

/// $CUSPILL_CUPTI, or else the toolkits' own and those that the loader finds.
Strings cuptiCandidates() {
  if (const char *named = std::getenv("CUSPILL_CUPTI"); named != nullptr && *named != 0)
    return {resolvePath(named)};
  Strings roots;
  if (const auto nvcc = llvm::sys::findProgramByName("nvcc"))
    roots.push_back(parentOf(parentOf(resolvePath(*nvcc))));
  for (const char *variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"})
    if (const char *root = std::getenv(variable))
      roots.emplace_back(root);
  roots.emplace_back("/usr/local/cuda");
  llvm::append_range(roots, nvidiaPipFolders());
  const Strings names{"libcupti.so.13", "libcupti.so.12", "libcupti.so"};
  Strings candidates = names;
  for (const std::string &root : roots)
    for (const char *folder : {"lib64", "lib", "extras/CUPTI/lib64"})
      for (const std::string &name : names)
        if (const std::string path = joinPath(joinPath(root, folder), name); exists(path))
          candidates.push_back(path);
  return candidates;
}

/// The last lines of each stream, where a program says why it has failed.
std::string lastWordsOf(const ProcessOutput &output) {
  constexpr size_t mostLines = 3;
  constexpr size_t longestLine = 300;
  std::string words;
  for (const StringRef stream : {StringRef(output.out), StringRef(output.err)}) {
    std::vector<StringRef> lines = linesOf(stream);
    llvm::erase_if(lines, [](StringRef line) { return line.trim().empty(); });
    for (const StringRef line : llvm::ArrayRef(lines).take_back(mostLines))
      words += "\n  " + line.trim().take_front(longestLine).str();
  }
  return words.empty() ? "" : ":" + words;
}

class LogReader {
public:
  void read(const std::string &path, RecordedRun &run) {
    run.usedCuda = true;
    std::ifstream log(path);
    for (std::string line; std::getline(log, line);) {
      llvm::SmallVector<StringRef, 5> words;
      StringRef(line).split(words, ' ', 4);
      uint64_t time = 0;
      unsigned registers = 0;
      if (line.starts_with(cupti::failureMark))
        run.cuptiFailure = StringRef(line).split(' ').second;
      else if (words.size() == 5 && llvm::to_integer(words[1], time) &&
               llvm::to_integer(words[2], registers))
        sums[{words[4].str(), words[3].str()}].add(time, registers);
    }
  }

  void finish(RecordedRun &run) const {
    constexpr uint64_t fewestToDropOne = 3;
    for (const auto &[key, sum] : sums) {
      const KernelName name = KernelName::ofSymbol(key.first);
      const bool drops = sum.launches >= fewestToDropOne;
      const double mean = static_cast<double>(sum.total - (drops ? sum.first : 0)) /
                          static_cast<double>(sum.launches - (drops ? 1 : 0));
      // The static kernels of two files can have one signature.
      LaunchTimes &times = run.kernels[{name.name, name.signature, key.second}];
      times.launches += sum.launches;
      times.meanNs += (mean - times.meanNs) * static_cast<double>(sum.launches) /
                      static_cast<double>(times.launches);
      times.registers = sum.registers;
    }
  }

private:
  struct Sum {
    uint64_t launches = 0;
    uint64_t first = 0;
    uint64_t total = 0;
    unsigned registers = 0;

    void add(uint64_t time, unsigned used) {
      first = launches++ == 0 ? time : first;
      total += time;
      registers = used;
    }
  };
  /// By symbol and shape.
  std::map<std::pair<std::string, std::string>, Sum> sums;
};

} // namespace

Expected<Recorder> Recorder::create() {
  auto scratch = ScratchFolder::create();
  if (!scratch)
    return scratch.takeError();
  if (Error error = writeAtomically(
          scratch->file(libraryName),
          StringRef(cuspillRecorderStart, cuspillRecorderEnd - cuspillRecorderStart)))
    return error;
  return Recorder(std::move(*scratch));
}

Expected<RecordedRun> Recorder::run(Process command) const {
  auto logs = ScratchFolder::create();
  if (!logs)
    return logs.takeError();
  command.environment["CUDA_INJECTION64_PATH"] = scratch.file(libraryName);
  command.environment[cupti::logVariable] = logs->path();
  command.environment[cupti::librariesVariable] = llvm::join(cuptiCandidates(), ":");
  const char *locale = std::getenv("LC_ALL"); // The user's command keeps the user's locale.
  command.environment["LC_ALL"] = locale ? std::optional<std::string>(locale) : std::nullopt;

  RecordedRun result;
  const auto start = std::chrono::steady_clock::now();
  auto output = cuspill::run(command);
  result.wallTime =
      std::chrono::ceil<std::chrono::seconds>(std::chrono::steady_clock::now() - start);
  if (!output)
    result.failure = "did not finish: " + llvm::toString(output.takeError());
  else if (output->status != 0)
    result.failure = formatted("ended with status {0}{1}", output->status, lastWordsOf(*output));
  if (interrupted())
    return failure("interrupted");

  LogReader reader;
  std::error_code error;
  for (fs::directory_iterator entry(logs->path(), error), end; !error && entry != end;
       entry.increment(error))
    reader.read(entry->path(), result);
  if (error)
    return failure("cannot read the durations in {0}: {1}", logs->path(), error.message());
  reader.finish(result);
  return result;
}

} // namespace cuspill
