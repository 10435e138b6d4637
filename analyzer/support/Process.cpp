#include "support/Process.h"

#include "support/Files.h"
#include "support/Log.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/Program.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace cuspill {
namespace {

std::atomic<int> arrivedSignal{0};

class Pipe {
public:
  Pipe() { valid = pipe2(ends.data(), O_CLOEXEC) == 0; }
  Pipe(const Pipe &) = delete;
  Pipe &operator=(const Pipe &) = delete;
  ~Pipe() {
    close(ends[0]);
    closeWriteEnd();
  }
  void closeWriteEnd() {
    if (ends[1] >= 0)
      close(std::exchange(ends[1], -1));
  }

  std::array<int, 2> ends{-1, -1};
  bool valid = false;
};

Strings environmentFor(const Process &process) {
  auto changes = process.environment;
  changes.emplace("LC_ALL", "C"); // we read the tools' messages
  Strings entries;
  for (char **entry = environ; *entry != nullptr; ++entry)
    if (!changes.contains(StringRef(*entry).split('=').first.str()))
      entries.emplace_back(*entry);
  for (const auto &[name, value] : changes)
    if (value)
      entries.push_back(name + "=" + *value);
  return entries;
}

/// The child leads a process group, so that nvcc's own children can be stopped with it.
Expected<pid_t> spawn(const Process &process, const Pipe &out, const Pipe &err) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  const llvm::scope_exit release([&] {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  });
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, out.ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err.ends[1], STDERR_FILENO);
  if (!process.folder.empty())
    posix_spawn_file_actions_addchdir_np(&actions, process.folder.c_str());
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  Strings arguments = process.arguments;
  Strings environment = environmentFor(process);
  pid_t child = 0;
  if (const int error = posix_spawnp(&child, arguments.front().c_str(), &actions, &attributes,
                                     pointersTo(arguments).data(), pointersTo(environment).data()))
    return failure("cannot run {0}: {1}", arguments.front(), llvm::sys::StrError(error));
  return child;
}

std::string describeStatus(int status) {
  return WIFSIGNALED(status) ? formatted("signal {0}", WTERMSIG(status))
                             : formatted("status {0}", WEXITSTATUS(status));
}

/// Reads both streams to their end; false if the deadline or a signal came first.
bool drain(const Pipe &out, const Pipe &err, std::chrono::seconds limit, ProcessOutput &output) {
  constexpr int signalCheckMilliseconds = 100;
  const auto deadline = std::chrono::steady_clock::now() + limit;
  std::array<pollfd, 2> streams{{{out.ends[0], POLLIN, 0}, {err.ends[0], POLLIN, 0}}};
  std::array<char, 65536> chunk;
  while (streams[0].fd >= 0 || streams[1].fd >= 0) {
    if (interrupted() || std::chrono::steady_clock::now() > deadline)
      return false;
    if (poll(streams.data(), streams.size(), signalCheckMilliseconds) <= 0)
      continue;
    for (pollfd &stream : streams) {
      if (stream.fd < 0 || stream.revents == 0)
        continue;
      const ssize_t size =
          llvm::sys::RetryAfterSignal(-1, read, stream.fd, chunk.data(), chunk.size());
      if (size <= 0)
        stream.fd = -1;
      else
        (&stream == streams.data() ? output.out : output.err).append(chunk.data(), size);
    }
  }
  return true;
}

/// A launcher gets a moment to end by itself: a killed srun would leave its job in the queue.
void stopGroupOf(pid_t child) {
  using namespace std::chrono_literals;
  kill(-child, SIGTERM);
  const auto deadline = std::chrono::steady_clock::now() + 300ms;
  siginfo_t ended{};
  while (waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid == 0 &&
         std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(5ms);
  kill(-child, SIGKILL);
}

} // namespace

void limitMemory(unsigned gibibytes) {
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = std::min(limit.rlim_max, rlim_t{gibibytes} << 30);
  if constexpr (!LLVM_ADDRESS_SANITIZER_BUILD) // its shadow memory would count
    setrlimit(RLIMIT_DATA, &limit);
}

void liftMemoryLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_DATA, &limit);
}

std::string outOfMemory() {
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  return limit.rlim_cur == RLIM_INFINITY
             ? "it ran out of memory"
             : formatted(
                   "it ran out of its {0} GiB of memory; raise --memory-limit if it needs more",
                   limit.rlim_cur >> 30);
}

std::string commandLineOf(const Strings &arguments) {
  std::string line;
  llvm::raw_string_ostream out(line);
  for (const std::string &argument : arguments) {
    out << (line.empty() ? "" : " ");
    llvm::sys::printArg(out, argument,
                        /*Quote=*/argument.find_first_of("'`;&|<>()*?[]#") != std::string::npos);
  }
  return line;
}

std::vector<char *> pointersTo(Strings &strings) {
  std::vector<char *> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string &string : strings)
    pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

Expected<ProcessOutput> run(const Process &process) {
  const std::string program = fileNameOf(process.arguments.front());
  if (interrupted())
    return failure("interrupted");
  Pipe out;
  Pipe err;
  if (!out.valid || !err.valid)
    return failure("cannot run {0}: {1}", program, llvm::sys::StrError());
  auto child = spawn(process, out, err);
  if (!child)
    return child.takeError();
  out.closeWriteEnd();
  err.closeWriteEnd();
  const auto start = std::chrono::steady_clock::now();
  if (isLogging())
    vlog("process {0} runs{1}: {2}", *child, process.folder.empty() ? "" : " in " + process.folder,
         commandLineOf(process.arguments));

  ProcessOutput output;
  const bool finished = drain(out, err, process.timeLimit, output);
  if (!finished)
    stopGroupOf(*child);
  int status = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, *child, &status, 0);
  vlog("process {0} ({1}) ended with {2} after {3:f3} s", *child, program, describeStatus(status),
       std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  if (interrupted())
    return failure("interrupted");
  if (!finished)
    return failure("{0} was stopped after {1}; raise --timeout if it needs longer", program,
                   counted(process.timeLimit.count(), "second"));
  if (WIFSIGNALED(status))
    return failure("{0} was ended by signal {1} ({2})", program, WTERMSIG(status),
                   strsignal(WTERMSIG(status)));
  output.status = WEXITSTATUS(status);
  return output;
}

Expected<ProcessOutput> runToSuccess(const Process &process) {
  auto output = run(process);
  const auto says = [&](StringRef words) {
    return StringRef(output->err).contains_insensitive(words);
  };
  if (output && output->status != 0 &&
      llvm::any_of(
          std::array{"out of memory", "bad_alloc", "memory allocation failure", "memory exhausted"},
          says))
    return failure("{0} did not finish: {1}", fileNameOf(process.arguments.front()), outOfMemory());
  if (output && output->status != 0)
    return failure("{0} failed with status {1}:{2}", fileNameOf(process.arguments.front()),
                   output->status, complaintIn(output->err.empty() ? output->out : output->err));
  return output;
}

Expected<int> runAttached(Strings arguments) {
  pid_t child = 0;
  if (const int error = posix_spawnp(&child, arguments.front().c_str(), nullptr, nullptr,
                                     pointersTo(arguments).data(), environ))
    return failure("cannot run {0}: {1}", arguments.front(), llvm::sys::StrError(error));
  vlog("process {0} runs: {1}", child, commandLineOf(arguments));
  int status = 0;
  for (bool told = false; waitpid(child, &status, WNOHANG) == 0;) {
    if (pendingSignal() != 0 && !std::exchange(told, true))
      kill(child, pendingSignal());
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  vlog("process {0} ended with {1}", child, describeStatus(status));
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

std::string complaintIn(StringRef output) {
  constexpr size_t mostLines = 5;
  constexpr size_t longestLine = 400;
  std::vector<StringRef> lines = linesOf(output.trim());
  const auto isError = [](StringRef line) {
    return (line.contains("error") || line.contains("fatal")) && !line.contains("detected in the");
  };
  if (lines.size() > 3 && llvm::any_of(lines, isError)) // a short complaint is all of a piece
    llvm::erase_if(lines, std::not_fn(isError));
  std::string complaint = lines.empty() ? " it printed nothing" : "";
  for (const StringRef line : llvm::ArrayRef(lines).take_front(mostLines))
    complaint += "\n  " + line.trim().take_front(longestLine).str();
  return complaint;
}

void stopChildrenOnSignal() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    if (std::signal(signal, [](int number) { arrivedSignal = number; }) == SIG_IGN)
      std::signal(signal, SIG_IGN); // as under nohup
}

void exitSoonAfterSignal(const char *lastWords) {
  using namespace std::chrono_literals;
  std::thread([lastWords] {
    while (pendingSignal() == 0)
      std::this_thread::sleep_for(50ms);
    std::this_thread::sleep_for(500ms); // The children are stopped, and most phases unwind.
    abandonFiles();
    std::fputs(lastWords, stderr);
    std::_Exit(128 + pendingSignal());
  }).detach();
}

int pendingSignal() { return arrivedSignal; }

const std::atomic<bool> *&cancellation() {
  thread_local const std::atomic<bool> *flag = nullptr;
  return flag;
}

bool interrupted() {
  return pendingSignal() != 0 || (cancellation() != nullptr && *cancellation());
}

} // namespace cuspill
