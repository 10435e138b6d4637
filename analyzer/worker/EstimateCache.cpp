#include "worker/EstimateCache.h"

#include "support/Archive.h"
#include "support/BuildId.h"
#include "support/Log.h"
#include "support/SourceSummary.h"
#include "worker/ClangArguments.h"

#include <llvm/ADT/StringSet.h>

namespace cuspill {
namespace {

/// A header's edit does not change the key, so an entry keeps the last few answers: a branch's, and
/// its base's.
constexpr size_t answersPerEntry = 4;
using Answers = std::vector<FileEstimate>;

template <class Value> Value cached(const Cache &cache, const std::string &key) {
  return unpack<Value>(cache.get(key).value_or("")).value_or(Value());
}

/// Clang's answer depends only on what it found on disk, including the files that were missing.
/// Returns the first path where it would now find something else.
std::optional<std::string> changedPath(const FileEstimate &answer, const EstimateRequest &request) {
  for (Lookup lookup : answer.lookups) {
    lookup.path = request.paths.local(lookup.path);
    if (!stillHolds(lookup, request.buffers))
      return relativeTo(lookup.path, request.paths.root);
  }
  return std::nullopt;
}

std::string whyMissed(const Answers &answers, const EstimateRequest &request, const Cache &cache) {
  if (!cache.enabled())
    return "the cache is off";
  if (!answers.empty())
    return changedPath(answers.front(), request).value_or("a header") + " has changed";
  return request.known.empty()
             ? "it has not been estimated with these flags and this build of cuspill"
             : "the source has changed";
}

/// Today's kernels, and as many of the earlier ones, which an undo or the baseline will ask for.
std::vector<KnownKernel> merged(std::vector<KnownKernel> now, std::vector<KnownKernel> earlier) {
  llvm::StringSet<> keys;
  for (const KnownKernel &known : now)
    keys.insert(known.key);
  const size_t most = 2 * now.size() + answersPerEntry;
  for (KnownKernel &known : earlier)
    if (now.size() < most && !keys.contains(known.key))
      now.push_back(std::move(known));
  return now;
}

} // namespace

std::string estimateKeyOf(const Job &job, EstimateDetail detail, const Installation &installation) {
  EstimateRequest portable = estimateRequestFor(job, installation);
  for (std::string &text : portable.arguments)
    text = job.paths.portable(text);
  for (std::string &folder : portable.paths.libraryFolders)
    folder = relativeTo(folder, job.paths.real(job.paths.root));
  portable.source = job.paths.portable(portable.source);
  portable.paths.folder = job.paths.portable(portable.paths.folder);
  portable.paths.root.clear();
  portable.paths.mirror.clear();
  portable.detailed = detail == EstimateDetail::Profile;
  return digest({buildId(), identityOf(portable.libdevice), job.target.label(), pack(portable)});
}

Expected<FileEstimate> estimateJob(const Job &job, EstimateDetail detail,
                                   llvm::ArrayRef<Buffer> buffers, const Cache &cache,
                                   WorkerPool &workers) {
  EstimateRequest request = estimateRequestFor(job, workers.installation);
  request.detailed = detail == EstimateDetail::Profile;
  request.buffers = buffers;
  const std::string jobKey = estimateKeyOf(job, detail, workers.installation);
  const std::string key =
      digest({"estimate", jobKey, currentBytes(request.buffers, request.source).value_or("")});
  auto answers = cached<Answers>(cache, key);
  for (FileEstimate &answer : answers)
    if (!changedPath(answer, request)) {
      vlog("estimate cache hit: {0}", describe(job));
      return std::move(answer);
    }

  const std::string knownKey = digest({"kernels", jobKey});
  request.known = cached<std::vector<KnownKernel>>(cache, knownKey);
  if (isLogging())
    vlog("estimate cache miss: {0}: {1}", describe(job), whyMissed(answers, request, cache));
  const PhaseTimer timer("estimating " + describe(job));
  auto fresh = workers.estimate(request, job.timeLimit);
  if (!fresh)
    return fresh.takeError();
  if (!cache.enabled())
    return fresh;
  cache.put(knownKey, pack(merged(std::exchange(fresh->known, {}), std::move(request.known))));
  if (!request.buffers.empty()) // or each keystroke would leave an entry
    return fresh;

  std::vector<Lookup> pinned;
  const bool absolute = llvm::any_of(fresh->lookups, [&](const Lookup &lookup) {
    return !lookup.digest.empty() && includesFromRoot(lookup.path, job.paths.root);
  });
  for (Lookup &lookup : fresh->lookups) {
    if (absolute && isWithin(lookup.path, job.paths.root)) // any checkout would read this one's
      pinned.push_back(lookup);
    lookup.path = job.paths.portable(lookup.path);
  }
  llvm::append_range(fresh->lookups, pinned);
  answers.insert(answers.begin(), *fresh);
  answers.resize(std::min(answers.size(), answersPerEntry));
  cache.put(key, pack(std::move(answers)));
  return fresh;
}

} // namespace cuspill
