#include "lsp/Server.h"

#include "lsp/Annotations.h"
#include "lsp/Diagnostics.h"
#include "lsp/Workspace.h"

#include <llvm/ADT/StringExtras.h>

#include <csignal>

namespace cuspill::lsp {
namespace {

/// The value under a dotted path, or null.
const json::Value &at(const json::Value &root, StringRef path) {
  static const json::Value null = nullptr;
  const json::Value *value = &root;
  for (const StringRef key : llvm::split(path, '.'))
    if (value = value->getAsObject() ? value->getAsObject()->get(key) : nullptr; value == nullptr)
      return null;
  return *value;
}

std::string textAt(const json::Value &root, StringRef path) {
  return at(root, path).getAsString().value_or("").str();
}
int64_t numberAt(const json::Value &root, StringRef path) {
  return at(root, path).getAsInteger().value_or(0);
}
bool has(const json::Value &root, StringRef path) {
  return at(root, path).kind() != json::Value::Null;
}
std::string uriIn(const json::Value &parameters) { return textAt(parameters, "textDocument.uri"); }

/// The editor's settings over the command line's.
Expected<RunOptions> withSettings(RunOptions options, const json::Value &settings,
                                  const std::string &root) {
  if (const std::string build = textAt(settings, "build"); !build.empty())
    options.database = resolvePath(build, root);
  if (const std::string nvcc = textAt(settings, "nvcc"); !nvcc.empty())
    options.nvccs = {nvcc};
  options.measure &= at(settings, "measure").getAsBoolean().value_or(true);
  constexpr unsigned editorBudget = 16;
  if (at(settings, "suggest").getAsBoolean().value_or(true))
    options.suggest = options.suggest.value_or(SearchGoal{.budget = editorBudget});
  else
    options.suggest.reset();
  const json::Value &named = at(settings, "architectures");
  std::string names;
  for (const json::Value &name : named.getAsArray() ? *named.getAsArray() : json::Array{named})
    names +=
        (name.getAsNumber() ? formatted("{0}", name) : name.getAsString().value_or("").str()) + " ";
  if (StringRef(names).trim().empty())
    return options;
  auto archs = Arch::parseList(names);
  if (!archs)
    return failure("cuspill.architectures: {0}", llvm::toString(archs.takeError()));
  options.archs = std::move(*archs);
  return options;
}

class Server {
public:
  explicit Server(const RunOptions &options) : options(options) {}

  bool serve() {
    while (const auto message = connection.receive()) {
      const json::Value whole = json::Object(*message);
      const std::string method = textAt(whole, "method");
      if (method == "exit")
        break;
      if (!method.empty() && has(whole, "id"))
        answer(method, at(whole, "params"), at(whole, "id"));
      else if (workspace)
        note(*workspace, method, at(whole, "params"));
    }
    return shutDown;
  }

private:
  void answer(StringRef method, const json::Value &parameters, const json::Value &id) {
    const std::string uri = uriIn(parameters);
    if (method == "initialize" && !workspace && !shutDown) {
      connection.reply(id, initialize(parameters));
    } else if (!workspace) {
      connection.refuse(id, shutDown ? ErrorCode::InvalidRequest : ErrorCode::ServerNotInitialized,
                        "the server is not running");
    } else if (method == "shutdown") {
      workspace.reset();
      shutDown = true;
      connection.reply(id, nullptr);
    } else if (method == "textDocument/codeLens" || method == "textDocument/inlayHint") {
      const auto annotate = method.ends_with("codeLens") ? codeLensesOf : inlayHintsOf;
      workspace->withResult(uri, /*wait=*/true,
                            [this, id, annotate](const Workspace::Result &result) {
                              connection.reply(id, result ? annotate(*result) : json::Array());
                            });
    } else if (method == "textDocument/hover") { // the user is waiting, so these two do not
      workspace->withResult(uri, /*wait=*/false, [&](const Workspace::Result &result) {
        connection.reply(id, result ? hoverOf(*result, numberAt(parameters, "position.line"),
                                              numberAt(parameters, "position.character"), markdown)
                                    : nullptr);
      });
    } else if (method == "textDocument/codeAction") {
      workspace->withResult(uri, /*wait=*/false, [&](const Workspace::Result &result) {
        connection.reply(id, result ? codeActionsOf(*result, uri,
                                                    numberAt(parameters, "range.start.line"),
                                                    numberAt(parameters, "range.end.line"))
                                    : json::Array());
      });
    } else {
      connection.refuse(id, ErrorCode::MethodNotFound, "cuspill has no " + method.str());
    }
  }

  void note(Workspace &documents, StringRef method, const json::Value &parameters) {
    const std::string uri = uriIn(parameters);
    const int64_t version = numberAt(parameters, "textDocument.version");
    const json::Array *changes = at(parameters, "contentChanges").getAsArray();
    if (method == "textDocument/didOpen" && !pathOf(uri).empty())
      documents.open(uri, pathOf(uri), version, textAt(parameters, "textDocument.text"));
    else if (method == "textDocument/didChange" && changes != nullptr && !changes->empty())
      documents.change(uri, version, textAt(changes->back(), "text"));
    else if (method == "textDocument/didClose")
      documents.close(uri);
    else if (method == "textDocument/didSave" || method == "workspace/didChangeWatchedFiles")
      documents.noticeChanges();
    else if (method == "workspace/didChangeConfiguration" && has(parameters, "settings.cuspill"))
      documents.configure(configured(at(parameters, "settings.cuspill")));
  }

  RunOptions configured(const json::Value &settings) {
    auto changed = withSettings(options, settings, root);
    if (changed)
      return std::move(*changed);
    connection.notify(
        "window/showMessage",
        json::Object{{"type", 1}, {"message", printable(llvm::toString(changed.takeError()))}});
    return options;
  }

  json::Value initialize(const json::Value &parameters) {
    const json::Value &client = at(parameters, "capabilities");
    const json::Array *folders = at(parameters, "workspaceFolders").getAsArray();
    root = pathOf(folders != nullptr && !folders->empty() ? textAt(folders->front(), "uri")
                                                          : textAt(parameters, "rootUri"));
    const json::Array *formats = at(client, "textDocument.hover.contentFormat").getAsArray();
    markdown = formats != nullptr && llvm::is_contained(*formats, json::Value("markdown"));
    const bool hints =
        has(client, "textDocument.inlayHint") && !has(client, "textDocument.codeLens");
    const std::string annotations = hints ? "inlayHint" : "codeLens";
    if (at(client, "workspace." + annotations + ".refreshSupport").getAsBoolean().value_or(false))
      refresh = "workspace/" + annotations + "/refresh";
    workspace.emplace(configured(at(parameters, "initializationOptions")),
                      std::bind_front(&Server::publish, this));

    constexpr int wholeText = 1;
    return json::Object{
        {"serverInfo", json::Object{{"name", "cuspill"}, {"version", CUSPILL_VERSION}}},
        {"capabilities",
         json::Object{
             {"textDocumentSync",
              json::Object{{"openClose", true}, {"change", wholeText}, {"save", true}}},
             {annotations + "Provider", json::Object{{"resolveProvider", false}}},
             {"hoverProvider", true},
             {"codeActionProvider", json::Object{{"codeActionKinds", json::Array{"quickfix"}}}}}}};
  }

  void publish(const std::string &uri, int64_t version, const Workspace::Result &result) {
    connection.notify(
        "textDocument/publishDiagnostics",
        json::Object{{"uri", uri},
                     {"version", version},
                     {"diagnostics", result ? diagnosticsOf(*result, uri) : json::Array()}});
    if (!refresh.empty())
      connection.request(refresh);
    if (result)
      for (const std::string &notice : result->report.notices)
        if (logged.insert(notice).second)
          connection.notify("window/logMessage",
                            json::Object{{"type", 3}, {"message", printable(notice)}});
  }

  const RunOptions &options;
  Connection connection;
  std::string root;
  bool markdown = false;
  /// The request that makes the editor ask for the annotations again, if it has one.
  std::string refresh;
  std::set<std::string> logged;
  bool shutDown = false;
  /// Last, since its threads use the others.
  std::optional<Workspace> workspace;
};

} // namespace

bool serve(RunOptions options) {
  options.distrustConfiguration = true; // opening a folder is not asking to run what is in it
  std::signal(SIGPIPE, SIG_IGN);        // an editor that has gone must not keep us from cleaning up
  return Server(options).serve();
}

} // namespace cuspill::lsp
