// The editor's open documents, and the threads that keep their results current: one estimates, one
// assembles those estimates, one measures, one searches for changes, and one watches the disk.
#pragma once

#include "commands/FileCheck.h"

#include <llvm/ADT/FunctionExtras.h>

#include <condition_variable>
#include <mutex>
#include <thread>

namespace cuspill::lsp {

class Workspace {
public:
  using Result = std::shared_ptr<const FileCheck>;
  /// Receives each new result, or null if an outdated one must be withdrawn before there is a new
  /// one. It is called with the workspace locked, so that no edit can come between.
  using Listener = std::function<void(const std::string &uri, int64_t version, const Result &)>;

  /// The context must outlive it.
  Workspace(const Context &context, CheckRequest request, Listener listener);
  Workspace(const Workspace &) = delete;
  Workspace &operator=(const Workspace &) = delete;
  /// Stops all work, and calls each waiting callback with null.
  ~Workspace();

  void configure(CheckRequest changed);
  void open(const std::string &uri, const std::string &path, int64_t version, std::string text);
  void change(const std::string &uri, int64_t version, std::string text);
  void close(const std::string &uri);
  /// Looks at once for files that have changed on disk, as it does twice a second.
  void noticeChanges();

  enum class IfPending : uint8_t {
    Wait,
    /// For a request that the user is waiting for.
    GiveNull,
  };
  using Callback = llvm::unique_function<void(const Result &)>;
  /// Calls back, with the workspace locked, with the result for the document's current text. A
  /// document that is not open has null.
  void withResult(const std::string &uri, IfPending ifPending, Callback callback);

private:
  using Clock = std::chrono::steady_clock;
  enum class Lane : uint8_t { Estimate, Assemble, Measure, Suggest };

  struct Document {
    std::string path;
    int64_t version = 0;
    std::string text;

    Result result;
    /// The source and the inputs of the last result, which are kept when it is outdated.
    std::string source;
    std::map<std::string, std::string> inputs;
    /// Since when the editor has been showing what is no longer the result.
    std::optional<Clock::time_point> outdatedSince;

    /// When each lane should next analyse the document.
    std::map<Lane, Clock::time_point> due;
    /// The pace of the next run in the Assemble lane.
    Pace nextPace = Pace::EditedKernels;
    /// Set when the work that has begun on it is outdated.
    std::shared_ptr<std::atomic<bool>> cancelled;
    std::vector<Callback> waiting;
  };

  static void outdate(Document &document, Clock::duration delay);
  void outdateIncludersOf(const Document &header);
  std::vector<Buffer> unsavedBuffers() const;
  void lookAtDisk(Document &document);
  void work(Lane lane);
  void analyse(Lane lane, const std::string &uri, std::unique_lock<std::mutex> &lock);
  void scheduleAfter(Lane lane, Document &document) const;
  void watch();

  const Context &context;
  std::mutex mutex;
  std::condition_variable wake;
  CheckRequest request;
  Listener listener;
  std::map<std::string, Document> documents;
  bool stopping = false;
  std::vector<std::thread> threads;
};

} // namespace cuspill::lsp
