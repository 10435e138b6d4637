// Estimates a job's kernels, from the cache where it can. See estimateJob().
#pragma once

#include "project/Job.h"
#include "support/Cache.h"
#include "worker/WorkerPool.h"

namespace cuspill {

enum class EstimateDetail : uint8_t {
  /// The figures and their causes.
  Summary,
  /// Also the pressure on each line, and candidate rewrites.
  Profile,
};

/// How much an estimate gives up in order to come soon. An editor asks for each of the last three
/// in turn, and each goes on from the Draft that the one before has left.
enum class Pace : uint8_t {
  /// For a run that is not an editor's.
  Batch,
  /// Only the edited kernels may be new, and nothing is assembled.
  Immediate,
  /// Only the edited kernels may be new, and those are assembled.
  EditedKernels,
  Settled,
};

struct EstimateOptions {
  EstimateDetail detail = EstimateDetail::Summary;
  Pace pace = Pace::Batch;
  /// If set, the result has the code of the kernels that were optimised for it. Unless the pace is
  /// a hasty one, those include each kernel whose key this accepts.
  llvm::function_ref<bool(const std::string &key)> needsCode;

  bool isHasty() const { return pace == Pace::Immediate || pace == Pace::EditedKernels; }
};

/// On a miss it asks a worker, which optimises only the kernels that have changed.
Expected<FileEstimate> estimateJob(const Job &job, const EstimateOptions &options,
                                   llvm::ArrayRef<Buffer> buffers, const Cache &cache,
                                   WorkerPool &workers);

/// Equal for the same file, flags, target and build id, whatever the text and the checkout.
std::string estimateKeyOf(const Job &job, EstimateDetail detail, const Installation &installation);

} // namespace cuspill
