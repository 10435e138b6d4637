#include "lsp/Connection.h"

#include "support/Process.h"

#include <poll.h>
#include <unistd.h>

namespace cuspill::lsp {

Connection::Connection() : input(stdin), output(stdin, llvm::outs()) {
  std::setvbuf(stdin, nullptr, _IONBF, 0); // or poll would not see a message that is buffered
}

std::optional<json::Object> Connection::receive() {
  constexpr int signalCheckMilliseconds = 100;
  while (pendingSignal() == 0 && !input.isEndOfInput() && !input.hasError()) {
    pollfd stream{STDIN_FILENO, POLLIN, 0};
    std::string text;
    if (poll(&stream, 1, signalCheckMilliseconds) <= 0 || llvm::failed(input.readMessage(text)))
      continue;
    auto message = json::parse(validUtf8(text));
    if (!message)
      refuse(nullptr, ErrorCode::ParseError, llvm::toString(message.takeError()));
    else if (json::Object *object = message->getAsObject())
      return std::move(*object);
    else
      refuse(nullptr, ErrorCode::InvalidRequest, "a message must be an object");
  }
  return std::nullopt;
}

void Connection::notify(StringRef method, json::Value parameters) {
  const std::scoped_lock lock(sending);
  output.notify(method, std::move(parameters));
}

void Connection::request(StringRef method) {
  const std::scoped_lock lock(sending);
  output.call(method, nullptr, ++requests);
}

void Connection::reply(json::Value id, json::Value result) {
  const std::scoped_lock lock(sending);
  output.reply(std::move(id), std::move(result));
}

void Connection::refuse(json::Value id, ErrorCode code, std::string reason) {
  const std::scoped_lock lock(sending);
  output.reply(std::move(id), llvm::make_error<llvm::lsp::LSPError>(std::move(reason), code));
}

std::string pathOf(StringRef uri) {
  const auto parsed = llvm::expectedToOptional(llvm::lsp::URIForFile::fromURI(uri));
  return parsed && parsed->scheme() == "file" ? parsed->file().str() : "";
}

std::string uriOf(const std::string &path) {
  const auto made = llvm::expectedToOptional(llvm::lsp::URIForFile::fromFile(path));
  return made ? made->uri().str() : "";
}

} // namespace cuspill::lsp
