#include "worker/WorkerPool.h"

#include "support/Archive.h"
#include "support/Cache.h"
#include "support/Log.h"
#include "worker/EstimateService.h"

#include <llvm/Support/Threading.h>

namespace cuspill {
namespace {

using Worker = WorkerPool::Worker;

std::string keyOf(const EstimateRequest &request) {
  return digest({pack(EstimateRequest{
      request.arguments, request.libdevice, request.arch, request.math, request.maxRegisters,
      request.ptxas, request.paths, request.detailed, request.impersonation,
      request.restrictsPointers, request.buffers.empty() ? "" : request.source})});
}

/// A worker that has ended declines. One that fails for good is let go.
Expected<WorkerReply> nextReply(Worker &worker, std::chrono::seconds limit) {
  const WorkerProcess::Wait wait = worker.process->await(limit);
  worker.owesReply = wait == WorkerProcess::Wait::Interrupted;
  if (worker.owesReply) {
    worker.process->channel.send("");
    return failure("interrupted");
  }
  if (wait == WorkerProcess::Wait::TimedOut) {
    worker.process.reset();
    return failure(
        "Clang did not finish: it was stopped after {0}; raise --timeout if it needs longer",
        counted(limit.count(), "second"));
  }
  return unpack<WorkerReply>(worker.process->channel.receive().value_or(""))
      .value_or(WorkerReply{.declined = true});
}

Expected<WorkerReply> ask(Worker &worker, StringRef request, std::chrono::seconds limit) {
  if (worker.owesReply)
    if (Error error = nextReply(worker, limit).takeError())
      return error;
  if (!worker.process->channel.send(request))
    return WorkerReply{.declined = true};
  return nextReply(worker, limit);
}

Expected<FileEstimate> askOrReplace(Worker &worker, StringRef request,
                                    const std::string &executable, std::chrono::seconds timeLimit) {
  for (bool fresh = false; !fresh;) {
    if (fresh = worker.process == nullptr; fresh) {
      auto process = WorkerProcess::start({executable, workerCommand});
      if (!process)
        return process.takeError();
      worker.process = std::move(*process);
    }
    auto reply = ask(worker, request, timeLimit);
    if (!reply)
      return reply.takeError();
    if (!reply->failure.empty())
      return failure("{0}", reply->failure);
    if (!reply->declined)
      return std::move(reply->estimate);
    vlog("a worker declined the request or has ended, so it is replaced");
    worker.process.reset();
  }
  return failure("Clang did not finish: it crashed, or was killed");
}

} // namespace

Worker WorkerPool::take(const std::string &key) {
  const std::scoped_lock lock(mutex);
  const auto found = std::ranges::find(idle, key, &Worker::key);
  if (found == idle.end())
    return {key};
  Worker worker = std::move(*found);
  idle.erase(found);
  return worker;
}

void WorkerPool::keep(Worker worker, size_t most) {
  const std::scoped_lock lock(mutex);
  idle.push_front(std::move(worker));
  idle.resize(std::min(idle.size(), most));
}

Expected<FileEstimate> WorkerPool::estimate(EstimateRequest request,
                                            std::chrono::seconds timeLimit) {
  constexpr size_t usualTargets = 3;
  // A worker that is paused in a buffer holds all of that file's headers, which can be a gigabyte.
  const size_t threads =
      request.buffers.empty() ? llvm::hardware_concurrency(jobs).compute_thread_count() : 2;
  Worker worker = take(keyOf(request));
  auto result = askOrReplace(worker, pack(std::move(request)), installation.executable, timeLimit);
  if (worker.process)
    keep(std::move(worker), usualTargets * threads);
  return result;
}

} // namespace cuspill
