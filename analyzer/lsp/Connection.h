// JSON-RPC on the standard streams, on top of llvm::lsp's transport and handler table.
#pragma once

#include "support/Error.h"

#include <llvm/Support/JSON.h>
#include <llvm/Support/LSP/Transport.h>

namespace cuspill::lsp {

namespace json = llvm::json;
using llvm::lsp::ErrorCode;
using Reply = llvm::lsp::Callback<json::Value>;

/// Any thread may send a message or call a Reply.
class Connection {
public:
  Connection();

  llvm::lsp::MessageHandler &handlers() { return table; }
  /// Calls the handlers until `exit`, the end of the input, or a signal. LLVM's own loop would not
  /// notice a signal, and would end at the first malformed message.
  void run();

  void notify(llvm::StringLiteral method, const json::Value &parameters);
  /// Sends a request that has no parameters, and does not wait for the answer.
  void request(llvm::StringLiteral method);

private:
  /// Returns false after `exit`.
  bool dispatch(StringRef text);
  /// Handles what is not a JSON-RPC message. The parameter is its text.
  void onMalformed(const std::string &text, Reply reply);

  llvm::lsp::JSONTransportInputOverFile input;
  llvm::lsp::JSONTransport output;
  llvm::lsp::MessageHandler table;
  std::atomic<unsigned> requests = 0;
};

Error refusal(ErrorCode code, std::string reason);

/// Empty for a URI that names no file.
std::string pathOf(StringRef uri);
std::string uriOf(const std::string &path);

} // namespace cuspill::lsp
