#include "support/Log.h"

#include <atomic>
#include <cstdio>
#include <mutex>

namespace cuspill {

namespace {

using Clock = std::chrono::steady_clock;

struct Log {
  std::mutex mutex;
  LogSink sink;
  std::atomic<bool> enabled = false;
};

Log &processLog() {
  static Log log;
  return log;
}

double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

} // namespace

void setLogSink(LogSink sink) {
  Log &log = processLog();
  const std::scoped_lock lock(log.mutex);
  log.enabled = sink != nullptr;
  log.sink = std::move(sink);
}

LogSink logToStandardError() {
  // llvm::errs() would make a failed write fatal at exit, and is not safe to share between threads.
  return [start = Clock::now()](StringRef line) {
    std::fputs(formatted("cuspill: [{0,7:f3}] {1}\n", secondsSince(start), line).c_str(), stderr);
  };
}

bool isLogging() { return processLog().enabled; }

void logText(StringRef text) {
  Log &log = processLog();
  const std::scoped_lock lock(log.mutex);
  if (log.sink)
    for (const StringRef line : linesOf(text))
      log.sink(printable(line));
}

bool logIfError(Error error, const llvm::Twine &context) {
  if (!error)
    return false;
  const std::string message = llvm::toString(std::move(error));
  if (isLogging())
    vlog("{0}: {1}", context.str(), message);
  return true;
}

bool logIfError(std::error_code error, const llvm::Twine &context) {
  return logIfError(llvm::errorCodeToError(error), context);
}

PhaseTimer::~PhaseTimer() { vlog("{0} took {1:f3} s", phase, secondsSince(start)); }

} // namespace cuspill
