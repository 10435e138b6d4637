// A long-lived child process, and the socket that carries messages to and from it. Start at
// WorkerProcess::start().
#pragma once

#include "support/Process.h"

#include <sys/types.h>

namespace cuspill {

/// One end of a socket that carries whole messages.
class Channel {
public:
  explicit Channel(int socket) : socket(socket) {}

  /// Returns false if the other end is closed.
  bool send(StringRef message) const;
  /// Blocks without a timeout. Returns nothing if the other end is closed.
  std::optional<std::string> receive() const;

  int socket;
};

/// A long-lived program that answers messages on its standard input. Destroying this object ends
/// it. The program should also exit when its input is closed.
class WorkerProcess {
public:
  static Expected<std::unique_ptr<WorkerProcess>> start(Strings arguments);
  WorkerProcess(const WorkerProcess &) = delete;
  WorkerProcess &operator=(const WorkerProcess &) = delete;
  ~WorkerProcess();

  enum class Wait : uint8_t { Ready, Interrupted, TimedOut };
  /// Waits until there is a message or the process has ended. Meanwhile its standard error goes to
  /// the log.
  Wait await(std::chrono::seconds limit) const;

  const Channel channel;

private:
  WorkerProcess(int socket, int errors, pid_t process)
      : channel(socket), errors(errors), process(process) {}
  void logErrors() const;

  /// The read end of the pipe that is its standard error. It does not block.
  int errors;
  pid_t process;
};

} // namespace cuspill
