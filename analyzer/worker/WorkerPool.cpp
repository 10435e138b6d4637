#include "worker/WorkerPool.h"

#include "support/Archive.h"
#include "support/Cache.h"
#include "support/WorkerProcess.h"
#include "worker/EstimateService.h"

#include <llvm/Support/Threading.h>

#include <list>
#include <mutex>

namespace cuspill {
namespace {

struct Worker {
  std::string key;
  std::unique_ptr<WorkerProcess> helper;
  /// It has yet to reply to a request that was cancelled.
  bool owesReply = false;
};

class IdleWorkers {
public:
  Worker take(const std::string &key) {
    const std::scoped_lock lock(mutex);
    const auto found = std::ranges::find(workers, key, &Worker::key);
    if (found == workers.end())
      return {key};
    Worker worker = std::move(*found);
    workers.erase(found);
    return worker;
  }

  void keep(Worker worker, size_t most) {
    const std::scoped_lock lock(mutex);
    workers.push_front(std::move(worker));
    workers.resize(std::min(workers.size(), most));
  }

private:
  std::mutex mutex;
  /// The last used first.
  std::list<Worker> workers;
};

/// Equal for requests that one worker may be able to serve.
std::string keyOf(const EstimateRequest &request) {
  return digest({pack(EstimateRequest{
      request.arguments, request.libdevice, request.arch, request.math, request.maxRegisters,
      request.paths, request.detailed, request.buffers.empty() ? "" : request.source})});
}

/// A worker that has ended declines. One that fails for good is let go.
Expected<WorkerReply> nextReply(Worker &worker, std::chrono::seconds limit) {
  const WorkerProcess::Wait wait = worker.helper->await(limit);
  worker.owesReply = wait == WorkerProcess::Wait::Interrupted;
  if (worker.owesReply) {
    worker.helper->channel.send("");
    return failure("interrupted");
  }
  if (wait == WorkerProcess::Wait::TimedOut) {
    worker.helper.reset();
    return failure(
        "Clang did not finish: it was stopped after {0}; raise --timeout if it needs longer",
        counted(limit.count(), "second"));
  }
  return unpack<WorkerReply>(worker.helper->channel.receive().value_or(""))
      .value_or(WorkerReply{.declined = true});
}

Expected<WorkerReply> ask(Worker &worker, StringRef request, std::chrono::seconds limit) {
  if (worker.owesReply)
    if (Error error = nextReply(worker, limit).takeError())
      return error;
  if (!worker.helper->channel.send(request))
    return WorkerReply{.declined = true};
  return nextReply(worker, limit);
}

Expected<FileEstimate> askOrReplace(Worker &worker, StringRef request, const RunOptions &options) {
  for (bool fresh = false; !fresh;) {
    if (fresh = worker.helper == nullptr; fresh) {
      auto helper = WorkerProcess::start({options.installation.executable, workerCommand});
      if (!helper)
        return helper.takeError();
      worker.helper = std::move(*helper);
    }
    auto reply = ask(worker, request, options.timeLimit);
    if (!reply)
      return reply.takeError();
    if (!reply->failure.empty())
      return failure("{0}", reply->failure);
    if (!reply->declined)
      return std::move(reply->estimate);
    worker.helper.reset();
  }
  return failure("Clang did not finish: it crashed, or was killed");
}

} // namespace

Expected<FileEstimate> askWorker(EstimateRequest request, const RunOptions &options) {
  constexpr size_t usualTargets = 3;
  static IdleWorkers idle;
  // One that is paused in a buffer holds all of that file's headers, which can be a gigabyte.
  const size_t threads =
      request.buffers.empty() ? llvm::hardware_concurrency(options.jobs).compute_thread_count() : 2;
  Worker worker = idle.take(keyOf(request));
  auto result = askOrReplace(worker, pack(std::move(request)), options);
  if (worker.helper)
    idle.keep(std::move(worker), usualTargets * threads);
  return result;
}

} // namespace cuspill
