#include "tests/editor/Client.h"

#include "lsp/Connection.h"

#include <llvm/ADT/StringExtras.h>

#include <array>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cuspill::test {
namespace {

using llvm::json::Object;

Strings summaries(const Json &diagnostics) {
  Strings all;
  for (const Json &diagnostic : diagnostics.items()) {
    const Json start = diagnostic["range"]["start"];
    all.push_back(diagnostic.has("code")
                      ? formatted("{0} {1} {2}:{3}", diagnostic["code"].text(),
                                  diagnostic["data"]["evidence"].text(), start["line"].number(),
                                  start["character"].number())
                      : diagnostic["message"].text());
  }
  return all;
}

} // namespace

Client::Client(const Sandbox &sandbox, StringRef arguments, Object capabilities, Object initialize)
    : sandbox(sandbox) {
  std::array<int, 2> ends{};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  server = fork();
  if (server == 0) {
    dup2(ends[1], STDIN_FILENO);
    dup2(ends[1], STDOUT_FILENO);
    for (const auto &[name, value] : sandbox.environment)
      setenv(name.c_str(), value.value_or("").c_str(), 1);
    execlp("sh", "sh", "-c", ("exec \"$CUSPILL\" lsp " + arguments.str()).c_str(), nullptr);
    _exit(127);
  }
  ::close(ends[1]);
  socket = ends[0];
  initialize.try_emplace("rootUri", uriOf(""));
  initialize["capabilities"] = std::move(capabilities);
  request("initialize", std::move(initialize));
  notify("initialized", {});
}

Client::~Client() {
  ::close(socket);
  if (server != 0)
    waitpid(server, nullptr, 0);
}

int Client::close() {
  request("shutdown", {});
  notify("exit", {});
  int status = 0;
  waitpid(std::exchange(server, 0), &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

std::string Client::uriOf(StringRef file) const { return lsp::uriOf(sandbox.path(file)); }

void Client::send(StringRef body) const {
  const std::string message = formatted("Content-Length: {0}\r\n\r\n{1}", body.size(), body);
  if (::send(socket, message.data(), message.size(), MSG_NOSIGNAL) < 0)
    throw std::runtime_error("the server has ended");
}

void Client::notify(StringRef method, Object parameters) const {
  send(formatted("{0}",
                 llvm::json::Value(Object{
                     {"jsonrpc", "2.0"}, {"method", method}, {"params", std::move(parameters)}})));
}

Json Client::request(StringRef method, Object parameters) {
  send(formatted("{0}", llvm::json::Value(Object{{"jsonrpc", "2.0"},
                                                 {"id", ++requests},
                                                 {"method", method},
                                                 {"params", std::move(parameters)}})));
  return await([&](const Json &message) {
    return !message.has("method") && !message["id"].isNull() && message["id"].number() == requests;
  });
}

Json Client::ask(StringRef method, StringRef file, unsigned line, unsigned character) {
  const auto position = [&] { return Object{{"line", line}, {"character", character}}; };
  return request("textDocument/" + method.str(),
                 Object{{"textDocument", Object{{"uri", uriOf(file)}}},
                        {"position", position()},
                        {"range", Object{{"start", position()}, {"end", position()}}}})["result"];
}

void Client::open(StringRef file, const std::string &text) {
  notify("textDocument/didOpen", Object{{"textDocument", Object{{"uri", uriOf(file)},
                                                                {"version", ++versions[file.str()]},
                                                                {"text", text}}}});
}

void Client::change(StringRef file, const std::string &text) {
  notify("textDocument/didChange",
         Object{{"textDocument", Object{{"uri", uriOf(file)}, {"version", ++versions[file.str()]}}},
                {"contentChanges", llvm::json::Array{Object{{"text", text}}}}});
}

void Client::save(StringRef file, const std::string &text) const {
  sandbox.write(file, text);
  notify("textDocument/didSave", Object{{"textDocument", Object{{"uri", uriOf(file)}}}});
}

Json Client::receive() {
  constexpr int patienceMilliseconds = 120'000;
  while (true) {
    const auto [header, rest] = StringRef(unread).split("\r\n\r\n");
    if (size_t size = 0; llvm::to_integer(header.split(": ").second, size) && rest.size() >= size) {
      const Json message = Json::parse(rest.take_front(size));
      unread = rest.drop_front(size).str();
      if (message.has("method") && message["method"].text().ends_with("publishDiagnostics"))
        published.push_back(message["params"]);
      return message;
    }
    pollfd stream{socket, POLLIN, 0};
    std::array<char, 65536> chunk{};
    const ssize_t size =
        poll(&stream, 1, patienceMilliseconds) > 0 ? read(socket, chunk.data(), chunk.size()) : 0;
    if (size <= 0)
      throw std::runtime_error(
          "the server is silent; it last published: " +
          (published.empty() ? "" : listed(summaries(published.back()["diagnostics"]))));
    unread.append(chunk.data(), size);
  }
}

Json Client::await(llvm::function_ref<bool(const Json &)> test) {
  while (true) {
    if (const auto found = llvm::find_if(skipped, test); found != skipped.end()) {
      Json message = std::move(*found);
      skipped.erase(found);
      return message;
    }
    skipped.push_back(receive());
  }
}

Json Client::diagnostics(StringRef file) {
  return await([&](const Json &message) {
    return message.has("method") && message["method"].text().ends_with("publishDiagnostics") &&
           message["params"]["uri"].text() == uriOf(file) &&
           message["params"]["version"].number() == versions[file.str()];
  })["params"]["diagnostics"];
}

Json Client::awaitDiagnostics(StringRef file, const testing::Matcher<Strings> &expected) {
  while (true)
    if (Json next = diagnostics(file); expected.Matches(summaries(next)))
      return next;
}

} // namespace cuspill::test
