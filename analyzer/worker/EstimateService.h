#pragma once

#include "worker/Estimator.h"

namespace cuspill {

/// The command that makes the executable a worker. It is no part of the interface.
constexpr const char *workerCommand = "internal-estimate";

/// A worker's reply to an EstimateRequest. An empty message cancels a request, which still gets
/// one.
struct WorkerReply {
  /// It cannot serve this request, and has ended.
  bool declined = false;
  std::string failure;
  FileEstimate estimate;
};
inline auto fields(WorkerReply &v) { return std::tie(v.declined, v.failure, v.estimate); }

/// Answers requests on standard input. It parses the first one's headers, pauses, and for each
/// request lets a fork of itself go on from there.
[[noreturn]] void serveEstimates();

} // namespace cuspill
