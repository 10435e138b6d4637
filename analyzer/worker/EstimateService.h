// The worker process, which runs Clang for cuspill, and the protocol of its paused parse. Start at
// serveEstimates().
//
// Most of a parse is spent in headers. A worker therefore parses them once, pauses with Clang's
// whole state in memory, and answers each request in a fork that continues from there.
//
//     WorkerPool  <-- socket -->  worker (paused)  <-- socket -->  fork (one request)
//
// Messages. The worker's standard input is a socket that carries whole messages (see Channel).
//   - The pool sends a packed EstimateRequest, and gets exactly one packed WorkerReply for it.
//   - An empty message cancels the request in progress. The worker kills its fork and still
//     replies, usually with a failure. It ignores a cancellation that arrives after the reply. It
//     reads none before it has paused, so the work on the headers is kept.
//   - A reply with `declined` means that the paused parse does not fit the request. The worker then
//     exits, and the pool sends the request to a new one.
//   - Standard error carries the worker's log, as plain lines with no prefix.
//
// Where the parse pauses. Clang compiles SourceFiles::entry, a file that only includes the source.
//   - With no buffers, it pauses at the entry's first token, after the headers that every CUDA file
//     gets. Any source with the same flags can continue from there.
//   - With buffers, it pauses in the first buffer that Clang opens, at the first token after that
//     buffer's leading #include lines. Any edit below that token can continue from there.
//   - If the parse ends before such a token, the worker itself replies, and exits.
//
// At the pause. The front end calls the service from inside Clang's lexer, and the service loops:
//   1. It forks. The fork returns into the lexer, finishes the estimate, replies and exits.
//   2. It passes the fork's reply to the pool, and waits for the next request.
//   3. It asks the parse to adopt that request, and goes to step 1, or declines if that fails.
// The first request is the one that the parse started with, so it is not adopted.
//
// What each part guarantees.
//   - WorkerPool sends one worker only requests that differ in nothing but `source` and the members
//     after it, and in `source` only if they have no buffers. Nothing here checks that. It has one
//     request in progress on a worker, and discards a cancelled request's reply before it sends the
//     next. It reads or discards the worker's standard error, since a full pipe blocks the worker.
//   - The service never lets the paused process return into the lexer, so no request can affect the
//     next. It parses, logs and forks on one thread while the main thread only waits, so a fork
//     never inherits a held lock, such as the log's mutex.
//   - The front end pauses at most once and starts no thread. After the pause it drops Clang's line
//     table for the paused file. If it needs another attempt with fixups, it parses from the start
//     in the fork, and does not pause again.
//   - SourceFiles adopts an input only if the parse so far would have been the same for it: the
//     paused file is unchanged as far as the lexer has read, and every other lookup still holds. It
//     overwrites the rest of the text in place, since the lexer points into it. The text is padded
//     with spaces for that, and one that has outgrown the padding is declined.
//
// Failures.
//   - If the fork crashes, the worker replies with a failure that names the signal, and stays
//     paused.
//   - If the worker dies, the pool takes the closed socket as a decline. It reports a failure only
//     if that worker was new. A fork is killed when its worker dies.
//   - On a time-out, the pool kills the worker's process group, which includes the fork.
//   - A process that runs out of memory sends a failure that it packed in advance, and exits. If
//     that was the fork, the worker stays paused.
//   - If the pool closes the socket, the worker kills any fork and exits.
#pragma once

#include "worker/Estimator.h"

namespace cuspill {

/// The hidden sub-command that makes the executable a worker. It is not a public interface.
constexpr const char *workerCommand = "internal-estimate";

struct WorkerReply {
  /// The worker cannot serve this request, and has exited.
  bool declined = false;
  /// A message for the user. If this is empty and `declined` is false, `estimate` is valid.
  std::string failure;
  FileEstimate estimate;
};
inline auto fields(WorkerReply &v) { return std::tie(v.declined, v.failure, v.estimate); }

/// Serves requests on standard input until the process exits. The process must have no other
/// thread.
[[noreturn]] void serveEstimates();

} // namespace cuspill
