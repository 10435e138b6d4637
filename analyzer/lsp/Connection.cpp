#include "lsp/Connection.h"

#include "support/Log.h"
#include "support/Process.h"

#include <poll.h>
#include <unistd.h>

namespace cuspill::lsp {

namespace {

/// Only a handler can reply under the table's lock, so malformed messages have a handler too.
constexpr llvm::StringLiteral malformedMethod = "";

} // namespace

Connection::Connection() : input(stdin), output(stdin, llvm::outs()), table(output) {
  std::setvbuf(stdin, nullptr, _IONBF, 0); // poll() cannot see a message that stdio has buffered.
  table.method(malformedMethod, this, &Connection::onMalformed);
}

void Connection::run() {
  constexpr int signalCheckMilliseconds = 100;
  while (pendingSignal() == 0 && !input.isEndOfInput() && !input.hasError()) {
    pollfd stream{STDIN_FILENO, POLLIN, 0};
    std::string text;
    if (poll(&stream, 1, signalCheckMilliseconds) > 0 && llvm::succeeded(input.readMessage(text)) &&
        !dispatch(validUtf8(text)))
      return;
  }
}

bool Connection::dispatch(StringRef text) {
  auto message = valueOrLog(json::parse(text), "cannot read a message from the editor");
  json::Object *object = message ? message->getAsObject() : nullptr;
  if (object == nullptr)
    return table.onCall(malformedMethod, text.str(), nullptr);
  const std::string method = object->getString("method").value_or("").str();
  json::Value id = std::move((*object)["id"]);
  const bool hasId = id.kind() != json::Value::Null;
  if (method.empty())
    return !hasId || table.onReply(std::move(id), json::Value(nullptr));
  vlog("the editor sends {0}", method);
  return hasId ? table.onCall(method, std::move((*object)["params"]), std::move(id))
               : table.onNotify(method, std::move((*object)["params"]));
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): the table takes only members.
void Connection::onMalformed(const std::string &text, Reply reply) {
  auto message = json::parse(text);
  reply(message ? refusal(ErrorCode::InvalidRequest, "a message must be an object")
                : refusal(ErrorCode::ParseError, llvm::toString(message.takeError())));
}

void Connection::notify(llvm::StringLiteral method, const json::Value &parameters) {
  table.outgoingNotification<json::Value>(method)(parameters);
}

void Connection::request(llvm::StringLiteral method) {
  using llvm::lsp::NoParams;
  table.outgoingRequest<json::Value, NoParams>(
      method, [method](const json::Value &, Expected<NoParams> answer) {
        logIfError(answer.takeError(), method);
      })(nullptr, ++requests);
}

Error refusal(ErrorCode code, std::string reason) {
  return llvm::make_error<llvm::lsp::LSPError>(std::move(reason), code);
}

std::string pathOf(StringRef uri) {
  const auto parsed =
      uri.empty() ? std::nullopt : valueOrLog(llvm::lsp::URIForFile::fromURI(uri), uri);
  return parsed && parsed->scheme() == "file" ? parsed->file().str() : "";
}

std::string uriOf(const std::string &path) {
  const auto made = valueOrLog(llvm::lsp::URIForFile::fromFile(path), path);
  return made ? made->uri().str() : "";
}

} // namespace cuspill::lsp
