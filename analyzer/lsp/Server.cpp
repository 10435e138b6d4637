#include "lsp/Server.h"

#include "lsp/Annotations.h"
#include "lsp/Diagnostics.h"
#include "lsp/Protocol.h"
#include "lsp/Workspace.h"
#include "support/Log.h"

#include <csignal>
#include <set>

namespace cuspill::lsp {

namespace {

using llvm::lsp::MessageType;
using llvm::lsp::NoParams;

CheckRequest withSettings(CheckRequest request, EditorSettings &settings, const std::string &root) {
  Selection &selection = request.selection;
  if (settings.build && !settings.build->empty())
    selection.database = {resolvePath(*settings.build, root)};
  if (settings.nvcc && !settings.nvcc->empty())
    selection.overrides.nvccs = {*settings.nvcc};
  if (!settings.measure.value_or(true))
    request.depth.measuring = Measuring::None;
  constexpr unsigned editorBudget = 16;
  if (settings.suggest.value_or(true))
    request.suggest = request.suggest.value_or(SearchGoal{.budget = editorBudget});
  else
    request.suggest.reset();
  if (StringRef(settings.architectures).trim().empty())
    return request;
  if (auto archs = Arch::parseList(settings.architectures))
    selection.overrides.archs = std::move(*archs);
  else
    settings.complaints.push_back("cuspill.architectures: " + llvm::toString(archs.takeError()));
  return request;
}

class Server {
public:
  Server(const Context &context, const CheckRequest &commandLine)
      : context(context), commandLine(commandLine) {
    llvm::lsp::MessageHandler &table = connection.handlers();
    table.method("initialize", this, &Server::onInitialize);
    table.method("shutdown", this, &Server::onShutdown);
    table.method("textDocument/codeLens", this, &Server::onAnnotations<codeLensesOf>);
    table.method("textDocument/inlayHint", this, &Server::onAnnotations<inlayHintsOf>);
    table.method("textDocument/hover", this, &Server::onHover);
    table.method("textDocument/codeAction", this, &Server::onCodeAction);
    table.notification("textDocument/didOpen", this, &Server::onOpen);
    table.notification("textDocument/didChange", this, &Server::onChange);
    table.notification("textDocument/didClose", this, &Server::onClose);
    table.notification("textDocument/didSave", this, &Server::onFilesChanged);
    table.notification("workspace/didChangeWatchedFiles", this, &Server::onFilesChanged);
    table.notification("workspace/didChangeConfiguration", this, &Server::onConfiguration);
  }

  bool serve() {
    connection.run();
    return shutDown;
  }

private:
  void onInitialize(const InitializeParams &params, Reply reply) {
    if (workspace || shutDown) {
      reply(refusal(ErrorCode::InvalidRequest, "the server was initialized before"));
      return;
    }
    client = params;
    workspace.emplace(context, configured(params.settings),
                      std::bind_front(&Server::publish, this));
    const json::Object sync{{"openClose", true},
                            {"change", static_cast<int>(llvm::lsp::TextDocumentSyncKind::Full)},
                            {"save", true}};
    reply(json::Object{
        {"serverInfo", json::Object{{"name", "cuspill"}, {"version", CUSPILL_VERSION}}},
        {"capabilities",
         json::Object{
             {"textDocumentSync", json::Object(sync)},
             {client.prefersHints ? "inlayHintProvider" : "codeLensProvider",
              json::Object{{"resolveProvider", false}}},
             {"hoverProvider", true},
             {"codeActionProvider", json::Object{{"codeActionKinds", json::Array{"quickfix"}}}}}}});
  }

  void onShutdown(const NoParams & /*params*/, Reply reply) {
    if (!workspace) {
      reply(notRunning());
      return;
    }
    workspace.reset(); // This answers the requests that are waiting.
    shutDown = true;
    reply(nullptr);
  }

  template <json::Array (*annotate)(const FileCheck &)>
  void onAnnotations(const DocumentParams &params, Reply reply) {
    answer(
        params.uri, Workspace::IfPending::Wait, std::move(reply),
        [](const Workspace::Result &result) { return result ? annotate(*result) : json::Array(); });
  }

  void onHover(const PositionParams &params, Reply reply) {
    answer(params.uri, Workspace::IfPending::GiveNull, std::move(reply),
           [this, at = params.position](const Workspace::Result &result) {
             return result ? hoverOf(*result, at.line, at.character, client.hoverTakesMarkdown)
                           : nullptr;
           });
  }

  void onCodeAction(const RangeParams &params, Reply reply) {
    answer(params.uri, Workspace::IfPending::GiveNull, std::move(reply),
           [params](const Workspace::Result &result) {
             return result ? codeActionsOf(*result, params.uri, params.range.start.line,
                                           params.range.end.line)
                           : json::Array();
           });
  }

  void onOpen(const TextParams &params) {
    if (const std::string path = pathOf(params.uri); workspace && !path.empty())
      workspace->open(params.uri, path, params.version, params.text);
  }

  void onChange(const TextParams &params) {
    if (workspace)
      workspace->change(params.uri, params.version, params.text);
  }

  void onClose(const DocumentParams &params) {
    if (workspace)
      workspace->close(params.uri);
  }

  void onFilesChanged(const NoParams & /*params*/) {
    if (workspace)
      workspace->noticeChanges();
  }

  void onConfiguration(const ConfigurationParams &params) {
    if (workspace && params.settings)
      workspace->configure(configured(*params.settings));
  }

  Error notRunning() const {
    return refusal(shutDown ? ErrorCode::InvalidRequest : ErrorCode::ServerNotInitialized,
                   "the server is not running");
  }

  void answer(const std::string &uri, Workspace::IfPending ifPending, Reply reply,
              std::function<json::Value(const Workspace::Result &)> present) {
    if (!workspace) {
      reply(notRunning());
      return;
    }
    workspace->withResult(uri, ifPending,
                          [reply = std::move(reply), present = std::move(present)](
                              const Workspace::Result &result) mutable { reply(present(result)); });
  }

  CheckRequest configured(EditorSettings settings) {
    if (!alwaysLogs && settings.verbose.value_or(false) != isLogging())
      setLogSink(isLogging() ? nullptr : logToStandardError());
    CheckRequest request = withSettings(commandLine, settings, client.root);
    for (const std::string &complaint : settings.complaints)
      tell("window/showMessage", MessageType::Error, complaint);
    return request;
  }

  void tell(llvm::StringLiteral method, MessageType type, StringRef message) {
    connection.notify(
        method, json::Object{{"type", static_cast<int>(type)}, {"message", printable(message)}});
  }

  void publish(const std::string &uri, int64_t version, const Workspace::Result &result) {
    connection.notify(
        "textDocument/publishDiagnostics",
        json::Object{{"uri", uri},
                     {"version", version},
                     {"diagnostics", result ? diagnosticsOf(*result, uri) : json::Array()}});
    if (client.canRefresh && client.prefersHints)
      connection.request("workspace/inlayHint/refresh");
    else if (client.canRefresh)
      connection.request("workspace/codeLens/refresh");
    if (result)
      for (const std::string &notice : result->report.notices)
        if (toldNotices.insert(notice).second)
          tell("window/logMessage", MessageType::Info, notice);
  }

  const Context &context;
  const CheckRequest &commandLine;
  /// The command line had --verbose, which no setting turns off.
  const bool alwaysLogs = isLogging();
  Connection connection;
  InitializeParams client;
  std::set<std::string> toldNotices;
  bool shutDown = false;
  /// It comes last, so that its threads stop before the other members are destroyed.
  std::optional<Workspace> workspace;
};

} // namespace

bool serve(const Context &context, const CheckRequest &request) {
  std::signal(SIGPIPE, SIG_IGN); // The server must still clean up if the editor has gone.
  return Server(context, request).serve();
}

} // namespace cuspill::lsp
