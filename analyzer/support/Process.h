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

/// The most memory that one compiler run may use unless the user says otherwise.
constexpr unsigned defaultMemoryGiB = 16;

/// Limits the memory of this process, and of each process that it starts from now on.
void limitMemory(unsigned gibibytes);

/// Ends that limit, before a program of the user's own is run.
void liftMemoryLimit();

/// The message for a compile that has reached the memory limit.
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

/// Fails if the program cannot start, is killed, runs out of time or is interrupted. A non-zero
/// exit status is not a failure.
Expected<ProcessOutput> run(const Process &process);

/// Like run, but a non-zero exit status is also a failure, with the program's own error message.
Expected<ProcessOutput> runToSuccess(const Process &process);

/// Runs the program with this process's standard streams, and returns its exit status.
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

/// From now on a signal ends the process within a second, even in a phase that never looks at
/// interrupted(). `lastWords` goes to standard error.
void exitSoonAfterSignal(const char *lastWords);

/// The signal that has arrived, or zero.
int pendingSignal();

/// This thread's cancellation flag. Once the flag is set, the thread's runs are stopped and fail,
/// as after a signal. Parallel work inherits it from the thread that starts the work.
const std::atomic<bool> *&cancellation();

/// Whether a signal has arrived or this thread's work is cancelled.
bool interrupted();

} // namespace cuspill
