// The parent's side of the worker processes that run Clang. EstimateService.h has the protocol.
#pragma once

#include "project/Installation.h"
#include "support/WorkerProcess.h"
#include "worker/Estimator.h"

#include <list>
#include <mutex>

namespace cuspill {

/// Clang runs in other processes, so that a crash or a hang costs one file. A worker stays, paused
/// after its headers, for later requests with the same flags. It is safe to share between threads.
class WorkerPool {
public:
  /// `jobs` is how many requests may come at once, or zero for one for each core.
  WorkerPool(Installation installation, unsigned jobs)
      : installation(std::move(installation)), jobs(jobs) {}

  Expected<FileEstimate> estimate(EstimateRequest request, std::chrono::seconds timeLimit);

  const Installation installation;

  struct Worker {
    /// Equal for the requests that it may be able to serve.
    std::string key;
    std::unique_ptr<WorkerProcess> process;
    /// It has yet to reply to a request that was cancelled.
    bool owesReply = false;
  };

private:
  Worker take(const std::string &key);
  void keep(Worker worker, size_t most);

  unsigned jobs;
  std::mutex mutex;
  /// The most recently used first.
  std::list<Worker> idle;
};

} // namespace cuspill
