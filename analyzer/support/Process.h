// Runs child processes without a shell, with time and memory limits and cancellation. Start at
// run().
#pragma once

#include "support/Error.h"

#include <atomic>
#include <chrono>
#include <map>
#include <optional>

namespace cuspill {

/// The longest that one compiler run may take unless the user says otherwise.
constexpr std::chrono::seconds defaultTimeLimit{1800};

/// And the most memory.
constexpr unsigned defaultMemoryGiB = 16;

/// Holds for this process, and for each that it starts from now on.
void limitMemory(unsigned gibibytes);

/// What to tell the user of a compile that has met that limit.
std::string outOfMemory();

/// A program to run directly, never through a shell.
struct Process {
  Strings arguments;
  std::string folder;
  /// Changes to the environment; no value removes the variable.
  std::map<std::string, std::optional<std::string>> environment;
  std::chrono::seconds timeLimit = defaultTimeLimit;
};

struct ProcessOutput {
  int status = 0;
  std::string out;
  std::string err;
};

/// Fails if the program cannot start, is killed, runs out of time or is interrupted. An exit
/// status other than zero is no failure.
Expected<ProcessOutput> run(const Process &process);

/// Like run, and also fails, with the program's own complaint, if its status is not zero.
Expected<ProcessOutput> runToSuccess(const Process &process);

/// Runs the program on this one's own streams, and gives its exit status.
Expected<int> runAttached(Strings arguments);

/// The arguments as one line of a shell, for the log.
std::string commandLineOf(const Strings &arguments);

/// The null-terminated array that exec takes.
std::vector<char *> pointersTo(Strings &strings);

/// The lines of a failed tool's output that say what is wrong, indented to follow a message.
std::string complaintIn(StringRef output);

/// From now on SIGINT, SIGTERM and SIGHUP stop the children and make every run fail, so that the
/// program unwinds and removes its temporary files.
void stopChildrenOnSignal();

/// The signal that has arrived, or zero.
int pendingSignal();

/// Once it is set, this thread's runs are stopped and fail, as after a signal. Parallel work takes
/// it from the thread that starts it.
const std::atomic<bool> *&cancellation();

/// Whether a signal has arrived or this thread's work is cancelled.
bool interrupted();

} // namespace cuspill
