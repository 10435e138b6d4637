#include "bench/Timing.h"

#include "commands/FileCheck.h"
#include "support/Parallel.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include <cmath>
#include <mutex>
#include <thread>

namespace cuspill::bench {
namespace {

double secondsOf(llvm::function_ref<void()> work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Strings wordsIn(const std::string &file) {
  const auto buffer = llvm::MemoryBuffer::getFileAsStream(file);
  return buffer ? wordsOf((*buffer)->getBuffer()) : Strings();
}

} // namespace

double megabytesOf(const std::string &process) {
  const Strings sizes = wordsIn("/proc/" + process + "/smaps_rollup");
  const auto own = llvm::find(sizes, "Pss_Anon:");
  double total = sizes.end() - own < 2 ? 0 : std::stod(own[1]) / 1024;
  std::error_code ended;
  for (llvm::sys::fs::directory_iterator thread("/proc/" + process + "/task", ended), end;
       !ended && thread != end; thread.increment(ended))
    for (const std::string &child : wordsIn(thread->path() + "/children"))
      total += megabytesOf(child);
  return total;
}

double peakMegabytes(const Strings &arguments) {
  const std::vector<StringRef> words(arguments.begin(), arguments.end());
  const auto child = llvm::sys::ExecuteNoWait(words.front(), words, std::nullopt, {"", "", ""});
  double peak = 0;
  while (child.Pid != 0) {
    if (const auto state = llvm::sys::Wait(child, 0); state.Pid != 0)
      return state.ReturnCode == 0 ? peak : std::nan("");
    peak = std::max(peak, megabytesOf(std::to_string(child.Pid)));
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return std::nan("");
}

void Stopwatch::expect(Error error) {
  const std::string message = llvm::toString(std::move(error));
  reason = reason.empty() ? message : reason;
}

double Stopwatch::run(llvm::ArrayRef<Process> processes) {
  std::mutex mutex;
  return secondsOf([&] {
    forEachInParallel(reason.empty() ? processes.size() : 0, context.settings.jobs, [&](size_t at) {
      Error error = runToSuccess(processes[at]).takeError();
      const std::scoped_lock lock(mutex);
      expect(std::move(error));
    });
  });
}

double Stopwatch::check(const std::string &folder, const std::string &cache, Strings arguments) {
  arguments.insert(arguments.begin(), {context.settings.installation.executable, "check",
                                       "--fail-on=never", "--cache-dir=" + cache});
  if (context.settings.jobs != 0)
    arguments.push_back(formatted("-j{0}", context.settings.jobs));
  return run(Process{arguments, folder});
}

Stopwatch::EditTimes Stopwatch::estimate(CheckRequest editor, const std::string &file,
                                         std::string text, const std::string &source) {
  editor.depth.measuring = Measuring::None;
  const Snapshot snapshot{.buffers = {{file, std::move(text)}}};
  double total = 0;
  bool provisional = true;
  const auto after = [&](Pace pace) {
    editor.depth.pace = pace;
    return !provisional ? total : total += secondsOf([&] {
                                    const Report report =
                                        checkFile(context, editor, snapshot, file, source).report;
                                    provisional = report.provisional;
                                    if (report.kernels.empty())
                                      expect(failure("{0} has no estimate after the edit", file));
                                  });
  };
  return {after(Pace::Immediate), after(Pace::EditedKernels), after(Pace::Settled)};
}

void Stopwatch::addRow(StringRef work, StringRef baseline, double ours, double theirs,
                       StringRef unit) {
  rows += formatted("| {0} | {1} | {2:F2} {4} | {3:F2} {4} | {5} |\n", work, baseline, ours, theirs,
                    unit,
                    2.5 * ours < theirs ? formatted("1/{0:F1}", theirs / ours)
                                        : formatted("{0:F2}", ours / theirs));
}

Expected<std::string> Stopwatch::table() const {
  if (!reason.empty())
    return failure("{0}", reason);
  return "| Work | Baseline | cuspill | Baseline | Ratio |\n|---|---|---|---|---|\n" + rows;
}

std::string withEdit(StringRef text, const Location &place, unsigned number) {
  const size_t at = linesOf(text).at(place.line - 1).begin() - text.begin() + place.column - 1;
  return formatted("{0} __nanosleep({1});{2}", text.take_front(at), number, text.drop_front(at));
}

} // namespace cuspill::bench
