#include "worker/EstimateService.h"

#include "support/Archive.h"
#include "support/Log.h"
#include "support/WorkerProcess.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/thread.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cuspill {
namespace {

class Service {
public:
  [[noreturn]] void run() {
    llvm::install_out_of_memory_new_handler();
    llvm::install_bad_alloc_error_handler(
        [](void *self, const char *, bool) {
          static_cast<Service *>(self)->channel.send(
              static_cast<Service *>(self)->outOfMemoryReply);
          _exit(0);
        },
        this);
    auto result = estimate(receiveRequest(), [&](AdoptRequest adopt) { pause(adopt); });
    finish(result ? WorkerReply{.estimate = std::move(*result)}
                  : WorkerReply{.failure = llvm::toString(result.takeError())});
  }

private:
  [[noreturn]] void finish(WorkerReply reply) const {
    channel.send(pack(std::move(reply)));
    _exit(0);
  }

  EstimateRequest receiveRequest() const {
    std::optional<std::string> message = "";
    // An empty message is the cancellation of a request that has been answered.
    while (message == "")
      message = channel.receive();
    auto next = message ? unpack<EstimateRequest>(*message) : std::nullopt;
    if (!next)
      finish({.failure = "cannot read the request; was cuspill replaced during the run?"});
    return std::move(*next);
  }

  /// Returns only in a fork, whose `channel` then leads to the paused process.
  void pause(AdoptRequest adopt) {
    vlog("paused the parse after its leading headers");
    while (true) {
      std::array<int, 2> ends{};
      const pid_t child = socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0 ? fork() : -1;
      if (child < 0)
        finish({.failure = "cannot start Clang: " + llvm::sys::StrError()});
      close(ends[child == 0 ? 0 : 1]);
      if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        close(std::exchange(channel.socket, ends[1]));
        return;
      }
      relay(child, Channel(ends[0]));
      close(ends[0]);
      if (!adopt(receiveRequest()))
        finish({.declined = true});
    }
  }

  void relay(pid_t child, const Channel &from) const {
    std::array<pollfd, 2> streams{{{from.socket, POLLIN, 0}, {channel.socket, POLLIN, 0}}};
    llvm::sys::RetryAfterSignal(-1, poll, streams.data(), streams.size(), -1);
    // If the pool's socket woke the poll, the pool has cancelled the request or has gone.
    if (streams[0].revents == 0)
      kill(child, SIGKILL);
    const auto reply = from.receive();
    if (reply)
      channel.send(*reply);
    int status = 0;
    llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, 0);
    if (!reply)
      channel.send(pack(WorkerReply{
          .failure = formatted("Clang did not finish: {0}",
                               WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it gave up")}));
  }

  Channel channel{STDIN_FILENO};
  /// This is packed in advance, since the handler that sends it cannot allocate.
  std::string outOfMemoryReply =
      pack(WorkerReply{.failure = "Clang did not finish: " + outOfMemory()});
};

} // namespace

void serveEstimates() {
  // Clang's recursion is as deep as the templates that it instantiates, so it gets a large stack.
  constexpr unsigned stackBytes = 256 << 20;
  // stderr is unbuffered, so a fork inherits no pending output and _exit() loses none.
  setLogSink([](StringRef line) { std::fputs((line + "\n").str().c_str(), stderr); });
  llvm::sys::Process::PreventCoreFiles();
  llvm::thread(std::optional(stackBytes), [] { Service().run(); }).join();
  _exit(1);
}

} // namespace cuspill
