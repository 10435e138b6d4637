#include "worker/EstimateCache.h"

#include "support/Archive.h"
#include "support/BuildId.h"
#include "support/Log.h"
#include "support/SourceSummary.h"
#include "worker/ClangArguments.h"
#include "worker/EditedFirst.h"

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
  if (!answers.empty()) {
    const auto path = changedPath(answers.front(), request);
    return path ? *path + " has changed" : "its kernels have not been assembled";
  }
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

/// Whether the answer has all that the options ask for.
bool suffices(const FileEstimate &answer, const EstimateOptions &options) {
  if (options.isHasty())
    return true;
  llvm::StringSet<> coded;
  coded.insert_range(answer.code.kernels);
  for (const auto [kernel, key] : llvm::zip(answer.kernels, answer.keys))
    if (options.needsCode && !coded.contains(kernel.symbol) && options.needsCode(key))
      return false;
  return !answer.partial;
}

Expected<FileEstimate> askWorker(EstimateRequest request, std::optional<EditedFirst> shortcut,
                                 const Job &job, WorkerPool &workers) {
  const PhaseTimer timer("estimating " + describe(job));
  if (shortcut) {
    request.skipped = shortcut->skipped;
    auto first = workers.estimate(request, job.timeLimit);
    if (!first || !first->partial)
      return first;
    if (auto whole = std::move(*shortcut).complete(std::move(*first)))
      return std::move(*whole);
    vlog("the edit has added or removed a kernel, so all are estimated");
    request.skipped.clear();
  }
  return workers.estimate(std::move(request), job.timeLimit);
}

/// The form in which other checkouts can use an answer. Its code is needed only once.
FileEstimate portable(FileEstimate answer, const PathContext &paths) {
  std::vector<Lookup> pinned;
  const bool absolute = llvm::any_of(answer.lookups, [&](const Lookup &lookup) {
    return !lookup.digest.empty() && includesFromRoot(lookup.path, paths.root);
  });
  for (Lookup &lookup : answer.lookups) {
    if (absolute && isWithin(lookup.path, paths.root)) // any checkout would read this one's
      pinned.push_back(lookup);
    lookup.path = paths.portable(lookup.path);
  }
  llvm::append_range(answer.lookups, pinned);
  answer.known.clear();
  answer.chains.clear();
  answer.code = {};
  return answer;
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

Expected<FileEstimate> estimateJob(const Job &job, const EstimateOptions &options,
                                   llvm::ArrayRef<Buffer> buffers, const Cache &cache,
                                   WorkerPool &workers) {
  EstimateRequest request = estimateRequestFor(job, workers.installation);
  request.detailed = options.detail == EstimateDetail::Profile;
  request.buffers = buffers;
  request.keepsCode = static_cast<bool>(options.needsCode);
  const std::string jobKey = estimateKeyOf(job, options.detail, workers.installation);
  const std::string draftKey = digest({"draft", jobKey, job.paths.root});
  auto draft =
      options.pace == Pace::Batch ? std::nullopt : unpack<Draft>(cache.get(draftKey).value_or(""));
  if (draft && suffices(draft->estimate, options) && !changedPath(draft->estimate, request)) {
    vlog("estimate cache hit: {0}, from the editor's last estimate", describe(job));
    return std::move(draft->estimate);
  }
  const std::string key =
      digest({"estimate", jobKey, currentBytes(request.buffers, request.source).value_or("")});
  auto answers = cached<Answers>(cache, key);
  for (FileEstimate &answer : answers)
    if (suffices(answer, options) && !changedPath(answer, request)) {
      vlog("estimate cache hit: {0}", describe(job));
      return std::move(answer);
    }

  const std::string knownKey = digest({"kernels", jobKey});
  auto known = cached<std::vector<KnownKernel>>(cache, knownKey);
  llvm::copy_if(known, std::back_inserter(request.known), [&](const KnownKernel &kernel) {
    return options.isHasty() || !options.needsCode || !options.needsCode(kernel.key);
  });
  if (isLogging())
    vlog("estimate cache miss: {0}: {1}", describe(job), whyMissed(answers, request, cache));
  auto shortcut =
      draft && options.isHasty() ? EditedFirst::plan(std::move(*draft), request) : std::nullopt;
  auto fresh = askWorker(request, std::move(shortcut), job, workers);
  if (!fresh || !cache.enabled())
    return fresh;
  cache.put(knownKey, pack(merged(fresh->known, std::move(known))));
  if (options.pace != Pace::Batch)
    cache.put(draftKey, pack(Draft{*fresh, request.buffers}));
  if (!request.buffers.empty()) // or each keystroke would leave an entry
    return fresh;
  llvm::erase_if(answers,
                 [&](const FileEstimate &answer) { return !changedPath(answer, request); });
  answers.insert(answers.begin(), portable(*fresh, job.paths));
  answers.resize(std::min(answers.size(), answersPerEntry));
  cache.put(key, pack(std::move(answers)));
  return fresh;
}

} // namespace cuspill
