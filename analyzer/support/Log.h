// The log that --verbose turns on: what cuspill runs, why a cache misses, how long each phase
// takes, and each error that cuspill recovers from. Start at vlog().
#pragma once

#include "support/Error.h"

#include <chrono>
#include <functional>
#include <optional>

namespace cuspill {

/// Receives one line at a time, without its line end. Calls do not overlap.
using LogSink = std::function<void(StringRef line)>;

/// Sends this process's log to the sink. A null sink turns the log off, as it is at the start.
void setLogSink(LogSink sink);
/// Prints each line on standard error, after the seconds since this call.
LogSink logToStandardError();
bool isLogging();
/// Logs each line of the text.
void logText(StringRef text);

template <class... Args> void vlog(const char *pattern, Args &&...args) {
  if (isLogging())
    logText(formatted(pattern, std::forward<Args>(args)...));
}

/// Logs an error that the caller recovers from, and returns whether there was one. `context` says
/// what failed, as in "cannot store a cache entry".
bool logIfError(Error error, const llvm::Twine &context);
bool logIfError(std::error_code error, const llvm::Twine &context);

/// The value, or nothing after its error has been logged.
template <class Value>
std::optional<Value> valueOrLog(Expected<Value> value, const llvm::Twine &context) {
  if (value)
    return std::move(*value);
  logIfError(value.takeError(), context);
  return std::nullopt;
}

/// Logs the wall time of its scope.
class PhaseTimer {
public:
  explicit PhaseTimer(std::string phase) : phase(std::move(phase)) {}
  PhaseTimer(const PhaseTimer &) = delete;
  PhaseTimer &operator=(const PhaseTimer &) = delete;
  ~PhaseTimer();

private:
  std::string phase;
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
};

} // namespace cuspill
