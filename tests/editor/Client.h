// A minimal LSP client with which tests drive `cuspill lsp`.
#pragma once

#include "tests/support/Sandbox.h"

#include <deque>

namespace cuspill::test {

/// An editor's side of a conversation with `cuspill lsp`.
class Client {
public:
  /// `initialize` has further parameters for that request.
  explicit Client(const Sandbox &sandbox, StringRef arguments = "--arch sm_90",
                  llvm::json::Object capabilities = {}, llvm::json::Object initialize = {});
  Client(const Client &) = delete;
  Client &operator=(const Client &) = delete;
  ~Client();

  void send(StringRef body) const;
  void notify(StringRef method, llvm::json::Object parameters) const;
  /// The whole answer, with its "result" or its "error".
  Json request(StringRef method, llvm::json::Object parameters);
  /// A request about a place in a file; both count from zero.
  Json ask(StringRef method, StringRef file, unsigned line = 0, unsigned character = 0);

  void open(StringRef file) { open(file, sandbox.read(file)); }
  void open(StringRef file, const std::string &text);
  void change(StringRef file, const std::string &text);
  void save(StringRef file, const std::string &text) const;

  /// The next message that passes the test. Those before it are kept for later calls.
  Json await(llvm::function_ref<bool(const Json &)> test);
  /// The next diagnostics for the file's last version, withdrawals included.
  Json diagnostics(StringRef file);
  /// Waits until they are these, each as "check evidence line:character", or else its message.
  Json awaitDiagnostics(StringRef file, const testing::Matcher<Strings> &expected);

  /// Shuts the server down, and returns its exit status.
  int close();

  /// Every publishDiagnostics so far.
  std::vector<Json> published;

private:
  std::string uriOf(StringRef file) const;
  Json receive();

  const Sandbox &sandbox;
  pid_t server = 0;
  int socket = -1;
  std::string unread;
  std::deque<Json> skipped;
  std::map<std::string, int> versions;
  int requests = 0;
};

} // namespace cuspill::test
