#include "lsp/Workspace.h"

#include "support/Cache.h"
#include "support/FileKinds.h"
#include "support/Log.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace cuspill::lsp {
namespace {

using namespace std::chrono_literals;

/// A pause in typing.
constexpr auto editDelay = 250ms;
/// The document being typed in comes before those that include it.
constexpr auto includerDelay = 1s;
/// A result that is replaced sooner than this would only flicker if it were withdrawn first.
constexpr auto longestOutdated = 2s;
/// Trial compiles are many, so they wait until the file has been left alone.
constexpr auto suggestDelay = 2s;
constexpr auto watchInterval = 500ms;

/// An editor decodes a file, drops its byte order mark and evens out its line ends.
bool isSavedAs(StringRef text, StringRef bytes) {
  const bool decoded = !llvm::json::isUTF8(bytes);
  const auto plain = [&](StringRef whole) {
    whole.consume_front(byteOrderMark);
    std::string kept;
    llvm::copy_if(whole.rtrim("\r\n"), std::back_inserter(kept),
                  [&](char c) { return c != '\r' && (!decoded || llvm::isASCII(c)); });
    return kept;
  };
  return plain(text) == plain(bytes);
}

} // namespace

Workspace::Workspace(const Context &context, CheckRequest request, Listener listener)
    : context(context), request(std::move(request)), listener(std::move(listener)) {
  threads.emplace_back([this] { work(Lane::Estimate); });
  threads.emplace_back([this] { work(Lane::Assemble); });
  threads.emplace_back([this] { work(Lane::Measure); });
  threads.emplace_back([this] { work(Lane::Suggest); });
  threads.emplace_back([this] { watch(); });
}

Workspace::~Workspace() {
  {
    const std::scoped_lock lock(mutex);
    stopping = true;
    for (Document &document : llvm::make_second_range(documents))
      *document.cancelled = true;
  }
  wake.notify_all();
  for (std::thread &thread : threads)
    thread.join();
  for (Document &document : llvm::make_second_range(documents))
    for (Callback &callback : document.waiting)
      callback(nullptr);
}

void Workspace::outdate(Document &document, Clock::duration delay) {
  if (document.cancelled)
    *document.cancelled = true;
  document.cancelled = std::make_shared<std::atomic<bool>>(false);
  if (std::exchange(document.result, nullptr))
    document.outdatedSince = Clock::now();
  document.due = {{Lane::Estimate, Clock::now() + delay}};
}

/// A document that is still in its first analysis has no inputs yet, so it is outdated too.
void Workspace::outdateIncludersOf(const Document &header) {
  const std::string path = resolvePath(header.path);
  for (Document &document : llvm::make_second_range(documents))
    if (&document != &header &&
        (document.inputs.contains(path) || (document.inputs.empty() && !document.result)))
      outdate(document, includerDelay);
  wake.notify_all();
}

void Workspace::configure(CheckRequest changed) {
  const std::scoped_lock lock(mutex);
  request = std::move(changed);
  for (Document &document : llvm::make_second_range(documents))
    outdate(document, 0s);
  wake.notify_all();
}

void Workspace::open(const std::string &uri, const std::string &path, int64_t version,
                     std::string text) {
  const std::scoped_lock lock(mutex);
  Document &document = documents[uri];
  document.path = path;
  document.version = version;
  document.text = std::move(text);
  outdate(document, 0s);
  if (findBuffer(unsavedBuffers(), path) != nullptr)
    outdateIncludersOf(document);
  wake.notify_all();
}

void Workspace::change(const std::string &uri, int64_t version, std::string text) {
  const std::scoped_lock lock(mutex);
  const auto found = documents.find(uri);
  if (found == documents.end())
    return;
  Document &document = found->second;
  document.version = version;
  document.text = std::move(text);
  outdate(document, editDelay);
  outdateIncludersOf(document);
}

void Workspace::close(const std::string &uri) {
  const std::scoped_lock lock(mutex);
  const auto found = documents.find(uri);
  if (found == documents.end())
    return;
  Document &document = found->second;
  *document.cancelled = true;
  if (findBuffer(unsavedBuffers(), document.path) != nullptr)
    outdateIncludersOf(document);
  for (Callback &callback : document.waiting)
    callback(nullptr);
  listener(uri, document.version, nullptr);
  documents.erase(found);
}

void Workspace::withResult(const std::string &uri, IfPending ifPending, Callback callback) {
  const std::scoped_lock lock(mutex);
  const auto found = documents.find(uri);
  if (ifPending == IfPending::Wait && found != documents.end() && !found->second.result)
    found->second.waiting.push_back(std::move(callback));
  else
    callback(found == documents.end() ? nullptr : found->second.result);
}

std::vector<Buffer> Workspace::unsavedBuffers() const {
  std::vector<Buffer> buffers;
  for (const Document &document : llvm::make_second_range(documents))
    if (const auto bytes = readIfPresent(document.path);
        !bytes || !isSavedAs(document.text, *bytes))
      buffers.push_back({resolvePath(document.path), document.text});
  return buffers;
}

/// Saving an open file leaves the estimate valid, and only makes a measurement possible.
void Workspace::lookAtDisk(Document &document) {
  for (auto &[path, identity] : document.inputs) {
    const std::string now = identityOf(path);
    if (now == std::exchange(identity, now))
      continue;
    const bool isOpen =
        llvm::any_of(llvm::make_second_range(documents),
                     [&](const Document &other) { return resolvePath(other.path) == path; });
    const bool isCode = isSource(path) || isHeader(path);
    if (isOpen && isCode && document.result && !document.result->measurable &&
        findBuffer(unsavedBuffers(), path) == nullptr)
      document.due[Lane::Measure] = Clock::now();
    else
      outdate(document, 0s);
    wake.notify_all();
  }
}

void Workspace::noticeChanges() {
  const std::scoped_lock lock(mutex);
  for (Document &document : llvm::make_second_range(documents))
    lookAtDisk(document);
}

void Workspace::watch() {
  std::unique_lock lock(mutex);
  while (!wake.wait_for(lock, watchInterval, [&] { return stopping; }))
    for (auto &[uri, document] : documents) {
      lookAtDisk(document);
      if (document.outdatedSince && Clock::now() - *document.outdatedSince > longestOutdated) {
        document.outdatedSince.reset();
        listener(uri, document.version, nullptr);
      }
    }
}

void Workspace::work(Lane lane) {
  std::unique_lock lock(mutex);
  while (!stopping) {
    std::optional<std::pair<Clock::time_point, std::string>> next;
    for (const auto &[uri, document] : documents)
      if (const auto due = document.due.find(lane);
          due != document.due.end() && (!next || due->second < next->first))
        next = {due->second, uri};
    if (!next)
      wake.wait(lock);
    else if (next->first > Clock::now())
      wake.wait_until(lock, next->first);
    else
      analyse(lane, next->second, lock);
  }
}

/// Each lane's result is published, and then improved by the next lane that can.
void Workspace::scheduleAfter(Lane lane, Document &document) const {
  const FileCheck &result = *document.result;
  if (lane <= Lane::Assemble && result.report.provisional) {
    document.nextPace = lane == Lane::Estimate ? Pace::EditedKernels : Pace::Settled;
    document.due[Lane::Assemble] = Clock::now();
  }
  if (lane == Lane::Estimate && result.measurable && !result.isMeasured())
    document.due[Lane::Measure] = Clock::now();
  const auto mayGetAction = [&](const Finding &finding) {
    return request.suggest || !finding.fix.edits.empty();
  };
  if (lane != Lane::Suggest && request.depth.compiles() && result.isMeasured() &&
      llvm::any_of(result.report.findings, mayGetAction))
    document.due[Lane::Suggest] = Clock::now() + suggestDelay;
}

void Workspace::analyse(Lane lane, const std::string &uri, std::unique_lock<std::mutex> &lock) {
  Document &before = documents.at(uri);
  before.due.erase(lane);
  if (lane == Lane::Measure && !request.depth.compiles())
    return;
  CheckRequest run = request;
  run.depth.measuring = lane <= Lane::Assemble ? Measuring::None : Measuring::Compile;
  run.depth.pace = lane == Lane::Assemble ? before.nextPace : Pace::Settled;
  if (lane == Lane::Estimate)
    run.depth.pace = Pace::Immediate;
  if (lane != Lane::Suggest)
    run.suggest.reset();
  run.confirmsFixes = lane == Lane::Suggest;
  const Snapshot snapshot{.buffers = unsavedBuffers()};
  const auto [path, source, cancelled] = std::tuple(before.path, before.source, before.cancelled);

  lock.unlock();
  cancellation() = cancelled.get();
  const Result result =
      std::make_shared<FileCheck>(checkFile(context, std::move(run), snapshot, path, source));
  const bool unfinished = interrupted();
  cancellation() = nullptr;
  lock.lock();
  if (unfinished || *cancelled)
    return;

  Document &document = documents.at(uri);
  if (lane == Lane::Assemble && document.result && document.result->isMeasured())
    return; // The compile has overtaken it.
  document.source = result->source;
  document.inputs = result->inputs;
  document.result = result;
  scheduleAfter(lane, document);
  const auto shownSince = document.outdatedSince;
  lookAtDisk(document); // a file may have changed during the run
  wake.notify_all();
  if (!document.result) {
    document.outdatedSince = shownSince.value_or(Clock::now());
    return;
  }
  document.outdatedSince.reset();
  listener(uri, document.version, result);
  for (Callback &callback : std::exchange(document.waiting, {}))
    callback(result);
}

} // namespace cuspill::lsp
