#include "support/WorkerProcess.h"

#include "support/Log.h"

#include <llvm/Support/Errno.h>

#include <array>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cuspill {
namespace {

bool receiveAll(int socket, void *data, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = llvm::sys::RetryAfterSignal(
        -1, recv, socket, static_cast<char *>(data) + done, size - done, 0);
    if (count <= 0)
      return false;
    done += count;
  }
  return true;
}

} // namespace

bool Channel::send(StringRef message) const {
  const uint64_t size = message.size();
  for (StringRef rest : {StringRef(reinterpret_cast<const char *>(&size), sizeof size), message})
    while (!rest.empty()) {
      const ssize_t count =
          llvm::sys::RetryAfterSignal(-1, ::send, socket, rest.begin(), rest.size(), MSG_NOSIGNAL);
      if (count < 0)
        return false;
      rest = rest.drop_front(count);
    }
  return true;
}

std::optional<std::string> Channel::receive() const {
  uint64_t size = 0;
  if (!receiveAll(socket, &size, sizeof size))
    return std::nullopt;
  std::string message(size, '\0');
  return receiveAll(socket, message.data(), size) ? std::optional(std::move(message))
                                                  : std::nullopt;
}

Expected<std::unique_ptr<WorkerProcess>> WorkerProcess::start(Strings arguments) {
  std::array<int, 2> ends{};
  std::array<int, 2> errors{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0 ||
      pipe2(errors.data(), O_CLOEXEC) != 0 || fcntl(errors[0], F_SETFL, O_NONBLOCK) != 0)
    return failure("cannot run {0}: {1}", arguments.front(), llvm::sys::StrError());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, errors[1], STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t process = 0;
  const int error = posix_spawn(&process, arguments.front().c_str(), &actions, &attributes,
                                pointersTo(arguments).data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  close(errors[1]);
  if (error == 0) {
    vlog("process {0} runs: {1}", process, commandLineOf(arguments));
    return std::unique_ptr<WorkerProcess>(new WorkerProcess(ends[0], errors[0], process));
  }
  close(ends[0]);
  close(errors[0]);
  return failure("cannot run {0}: {1}", arguments.front(), llvm::sys::StrError(error));
}

WorkerProcess::~WorkerProcess() {
  close(channel.socket);
  kill(-process, SIGKILL);
  llvm::sys::RetryAfterSignal(-1, waitpid, process, nullptr, 0);
  logErrors();
  close(errors);
}

void WorkerProcess::logErrors() const {
  std::string text;
  std::array<char, 4096> chunk;
  for (ssize_t size = 0; (size = read(errors, chunk.data(), chunk.size())) > 0;)
    text.append(chunk.data(), size);
  for (const StringRef line : linesOf(text))
    vlog("worker {0}: {1}", process, line);
}

WorkerProcess::Wait WorkerProcess::await(std::chrono::seconds limit) const {
  constexpr int checkMilliseconds = 20;
  const auto deadline = std::chrono::steady_clock::now() + limit;
  for (pollfd stream{channel.socket, POLLIN, 0}; poll(&stream, 1, checkMilliseconds) <= 0;) {
    logErrors();
    if (interrupted())
      return Wait::Interrupted;
    if (std::chrono::steady_clock::now() > deadline)
      return Wait::TimedOut;
  }
  logErrors();
  return Wait::Ready;
}

} // namespace cuspill
