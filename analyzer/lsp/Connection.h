#pragma once

#include "support/Error.h"

#include <llvm/Support/JSON.h>
#include <llvm/Support/LSP/Transport.h>

#include <mutex>

namespace cuspill::lsp {

namespace json = llvm::json;
using llvm::lsp::ErrorCode;

/// JSON-RPC on the standard streams. Any thread may send.
class Connection {
public:
  Connection();

  /// The next message; absent at the end of the input, or after a signal.
  std::optional<json::Object> receive();

  void notify(StringRef method, json::Value parameters);
  /// The answer is not waited for.
  void request(StringRef method);
  void reply(json::Value id, json::Value result);
  void refuse(json::Value id, ErrorCode code, std::string reason);

private:
  llvm::lsp::JSONTransportInputOverFile input;
  llvm::lsp::JSONTransport output;
  std::mutex sending;
  unsigned requests = 0;
};

/// Empty for a URI that names no file.
std::string pathOf(StringRef uri);
std::string uriOf(const std::string &path);

} // namespace cuspill::lsp
