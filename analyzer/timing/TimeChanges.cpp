#include "timing/TimeChanges.h"

#include "support/Log.h"
#include "timing/ProjectCopy.h"
#include "timing/UnifiedDiff.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Errno.h>

#include <deque>
#include <set>
#include <sys/inotify.h>
#include <unistd.h>

namespace cuspill {
namespace {

/// The texts of a change's files, from the root.
using Texts = std::map<std::string, std::string>;

/// Tells whether any of some files has been opened.
class OpenWatch {
public:
  explicit OpenWatch(const Strings &paths) : descriptor(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
    for (const std::string &path : paths)
      isBlind |= inotify_add_watch(descriptor, path.c_str(), IN_OPEN) < 0;
    if (isBlind)
      vlog("cannot watch whether the command reads the changed files: {0}", llvm::sys::StrError());
  }
  OpenWatch(const OpenWatch &) = delete;
  OpenWatch &operator=(const OpenWatch &) = delete;
  ~OpenWatch() {
    if (descriptor >= 0)
      close(descriptor);
  }

  bool mayHaveBeenOpened() const {
    inotify_event event{};
    return isBlind || read(descriptor, &event, sizeof event) > 0;
  }

private:
  int descriptor;
  bool isBlind = false;
};

/// A change of flags has its source among them unchanged, so that a build sees a reason to run.
Expected<Texts> patchedTexts(const TimedChange &change, const std::string &root) {
  auto files = hunksByFile(change.patch);
  if (!files)
    return files;
  if (!change.flags.empty())
    files->try_emplace(change.source);
  if (files->empty())
    return failure("'{0}' has neither a patch nor a flag", change.title);
  for (auto &[file, text] : *files) {
    auto original = readBytes(joinPath(root, file));
    auto patched = original ? withHunks(*original, text) : original.takeError();
    if (!patched)
      return failure(
          "cannot apply '{0}' to {1}: {2}; run 'cuspill suggest' on this version of the project",
          change.title, file, llvm::toString(patched.takeError()));
    text = std::move(*patched);
  }
  return files;
}

/// Whether the kernel has the original's registers, though the change must alter those.
bool ranTheOriginal(const TimedChange &change, const RecordedRun &before,
                    const RecordedRun &after) {
  const TimedKernel &kernel = change.kernels.front();
  for (const auto &[launch, times] : before.kernels) {
    const auto same = after.kernels.find(launch);
    const bool isIt = kernel.signature.empty() ? launch.name == kernel.name
                                               : launch.signature == kernel.signature;
    if (!isIt || same == after.kernels.end() || same->second.registers != times.registers)
      continue;
    const auto starts = [&](const auto &target) { return target.first == times.registers; };
    const auto ends = [&](const auto &target) { return target.second == times.registers; };
    return llvm::any_of(change.registers, starts) && llvm::none_of(change.registers, ends);
  }
  return false;
}

class Timer {
public:
  Timer(llvm::ArrayRef<TimedChange> changes, const std::string &root, const Process &command,
        Progress &progress, const Recorder &recorder)
      : changes(changes), root(root), command(command), progress(progress), recorder(recorder),
        timings(changes.size()) {}

  Expected<std::vector<Timing>> run() {
    if (Error error = prepare())
      return error;
    auto first = runOriginal();
    if (!first)
      return first.takeError();
    // It builds, so a patched run has no reason to take much longer than this one.
    limit = std::min(command.timeLimit, std::chrono::seconds(120) + 30 * first->wallTime);

    std::vector<size_t> launched;
    for (const auto [at, change] : llvm::enumerate(changes))
      if (launchesAny(*first, change.kernels))
        launched.push_back(at);
      else
        timings[at].remark =
            formatted("the command never launches '{0}'", change.kernels.front().name);
    if (launched.empty())
      return failure("{0}, so nothing can be timed; {1}", timings.front().remark,
                     whatWasLaunched(*first));
    // Each side needs a copy of the project, so only a few are timed together.
    constexpr size_t mostAtOnce = 6;
    for (size_t at = 0; at < launched.size(); at += mostAtOnce)
      if (Error error =
              timeTogether(llvm::ArrayRef(launched).drop_front(at).take_front(mostAtOnce)))
        return error;
    return std::move(timings);
  }

private:
  struct Side {
    size_t change;
    ProjectCopy copy;
    Strings changedPaths;
    std::vector<RecordedRun> runs;
    bool isDone = false;
  };

  /// The original's files are written again too, so that both sides are built in the same way.
  Error prepare() {
    for (const TimedChange &change : changes) {
      auto patched = patchedTexts(change, root);
      if (!patched)
        return patched.takeError();
      texts.push_back(std::move(*patched));
    }
    auto copy = ProjectCopy::of(root);
    if (!copy)
      return copy.takeError();
    for (const Texts &files : texts)
      for (const std::string &file : llvm::make_first_range(files))
        if (auto path = copy->write(file, readIfPresent(joinPath(root, file)).value_or("")); !path)
          return path.takeError();
    original.emplace(std::move(*copy));
    return Error::success();
  }

  static std::string whatWasLaunched(const RecordedRun &run) {
    constexpr size_t mostNamed = 5;
    std::set<std::string> names;
    for (const LaunchShape &launch : llvm::make_first_range(run.kernels))
      names.insert(launch.name);
    Strings shown(names.begin(),
                  std::next(names.begin(), static_cast<int>(std::min(names.size(), mostNamed))));
    if (names.size() > mostNamed)
      shown.push_back(formatted("{0} more", names.size() - mostNamed));
    return names.empty() ? "it launches no kernel at all, or it leaves without calling exit()"
                         : "it launches " + listed(shown);
  }

  Expected<RecordedRun> runOriginal() {
    const bool hasGpu = exists("/dev/nvidiactl") || exists("/dev/dxg");
    constexpr const char *elsewhere =
        "this machine has no NVIDIA GPU; save the output of 'cuspill suggest --format json', and "
        "give it to cuspill-time on one that has";
    progress.update(done(), changes.size(), "timing the original");
    auto run = recorder.run(original->adopt(command));
    if (!run)
      return run;
    if (!run->failure.empty())
      return failure("with no change, in a copy of {0}, the command {1}{2}", root, run->failure,
                     hasGpu || run->usedCuda ? "" : formatted("\nBesides, {0}", elsewhere));
    if (!run->usedCuda)
      return failure(
          "the command never started CUDA, so it launched no kernel{0}",
          hasGpu ? "; it must run the program on this machine, and pass on CUDA_INJECTION64_PATH"
                 : formatted(": {0}", elsewhere));
    if (!run->cuptiFailure.empty())
      return failure(
          "CUPTI cannot time the command's kernels: {0}; install the toolkit's CUPTI, or "
          "name its libcupti.so in CUSPILL_CUPTI",
          run->cuptiFailure);
    return run;
  }

  size_t done() const {
    return llvm::count_if(timings,
                          [](const Timing &each) { return each.verdict || !each.remark.empty(); });
  }

  Expected<Side> sideFor(size_t change) const {
    auto copy = ProjectCopy::of(root);
    if (!copy)
      return copy.takeError();
    Side side{change, std::move(*copy)};
    for (const auto &[file, text] : texts[change]) {
      auto path = side.copy.write(file, text);
      if (!path)
        return path.takeError();
      side.changedPaths.push_back(std::move(*path));
    }
    return side;
  }

  Error runOnce(Side &side, const RecordedRun &before) {
    const TimedChange &change = changes[side.change];
    progress.update(done(), changes.size(),
                    formatted("run {0} of '{1}'", side.runs.size() + 1, change.title));
    Process process = side.copy.adopt(command);
    process.timeLimit = limit;
    if (!change.flags.empty())
      process.environment["NVCC_APPEND_FLAGS"] = formatted(
          "{0} {1}", StringRef(std::getenv("NVCC_APPEND_FLAGS")), llvm::join(change.flags, " "));
    const OpenWatch watch(side.changedPaths);
    auto run = recorder.run(std::move(process));
    if (!run)
      return run.takeError();
    if (side.runs.empty() && run->failure.empty() &&
        (!watch.mayHaveBeenOpened() || ranTheOriginal(change, before, *run)))
      return failure(
          "the command does not rebuild {0} before it runs '{1}', so it would time the "
          "original twice; give one that builds and then runs in the folder where it starts, such "
          "as 'make && ./bench'",
          texts[side.change].begin()->first, change.kernels.front().name);
    side.runs.push_back(std::move(*run));
    return Error::success();
  }

  /// Each round runs the original and then each change, and starts with another change each time,
  /// so that a drift of the GPU's clock falls on all alike.
  Error timeTogether(llvm::ArrayRef<size_t> group) {
    std::deque<Side> sides;
    for (const size_t change : group) {
      auto side = sideFor(change);
      if (!side)
        return side.takeError();
      sides.push_back(std::move(*side));
    }
    std::vector<RecordedRun> before;
    while (!llvm::all_of(sides, std::mem_fn(&Side::isDone))) {
      auto run = runOriginal();
      if (!run)
        return run.takeError();
      before.push_back(std::move(*run));
      for (size_t at = 0; at < sides.size(); ++at) {
        Side &side = sides[(at + before.size() - 1) % sides.size()];
        if (side.isDone)
          continue;
        if (Error error = runOnce(side, before.front()))
          return error;
        RunComparison comparison = compareRuns(before, side.runs, changes[side.change].kernels);
        side.isDone = comparison.isFinal;
        if (side.isDone)
          timings[side.change] = std::move(comparison.timing);
      }
    }
    return Error::success();
  }

  llvm::ArrayRef<TimedChange> changes;
  const std::string &root;
  const Process &command;
  Progress &progress;
  const Recorder &recorder;
  std::vector<Timing> timings;
  std::vector<Texts> texts;
  std::optional<ProjectCopy> original;
  /// For a run with a change, which may hang.
  std::chrono::seconds limit{};
};

} // namespace

Expected<std::vector<Timing>> timeChanges(llvm::ArrayRef<TimedChange> changes,
                                          const std::string &root, const Process &command,
                                          Progress &progress) {
  if (changes.empty())
    return std::vector<Timing>();
  auto recorder = Recorder::create();
  if (!recorder)
    return recorder.takeError();
  auto timings = Timer(changes, root, command, progress, *recorder).run();
  progress.clear();
  return timings;
}

} // namespace cuspill
