#include "lsp/Protocol.h"

#include <llvm/ADT/StringExtras.h>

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

bool has(const json::Value &root, StringRef path) {
  return at(root, path).kind() != json::Value::Null;
}

/// A wrong setting must not take the others with it, nor keep the server from starting.
EditorSettings settingsIn(const json::Value &value) {
  EditorSettings settings;
  const auto read = [&](StringRef key, auto &setting) {
    json::Path::Root path;
    if (!json::fromJSON(at(value, key), setting, path)) {
      settings.complaints.push_back(
          formatted("cuspill.{0} is ignored, because its value has the wrong type", key));
      setting.reset();
    }
  };
  read("build", settings.build);
  read("nvcc", settings.nvcc);
  for (auto [key, flag] : {std::pair("measure", &settings.measure),
                           {"suggest", &settings.suggest},
                           {"verbose", &settings.verbose}})
    if (const auto number = at(value, key).getAsInteger()) // Vimscript writes a boolean so.
      *flag = *number != 0;
    else
      read(key, *flag);
  const json::Value &named = at(value, "architectures");
  for (const json::Value &name : named.getAsArray() ? *named.getAsArray() : json::Array{named})
    settings.architectures +=
        (name.getAsNumber() ? formatted("{0}", name) : name.getAsString().value_or("").str()) + " ";
  return settings;
}

} // namespace

bool fromJSON(const json::Value &value, InitializeParams &params, json::Path /*path*/) {
  const json::Array *folders = at(value, "workspaceFolders").getAsArray();
  const json::Value &root =
      folders != nullptr && !folders->empty() ? at(folders->front(), "uri") : at(value, "rootUri");
  params.root = pathOf(root.getAsString().value_or(""));

  const json::Value &client = at(value, "capabilities");
  const json::Array *formats = at(client, "textDocument.hover.contentFormat").getAsArray();
  params.hoverTakesMarkdown =
      formats != nullptr && llvm::is_contained(*formats, json::Value("markdown"));
  params.prefersHints =
      has(client, "textDocument.inlayHint") && !has(client, "textDocument.codeLens");
  params.canRefresh = at(client, params.prefersHints ? "workspace.inlayHint.refreshSupport"
                                                     : "workspace.codeLens.refreshSupport")
                          .getAsBoolean()
                          .value_or(false);
  params.settings = settingsIn(at(value, "initializationOptions"));
  return true;
}

bool fromJSON(const json::Value &value, ConfigurationParams &params, json::Path /*path*/) {
  if (has(value, "settings.cuspill"))
    params.settings = settingsIn(at(value, "settings.cuspill"));
  return true;
}

bool fromJSON(const json::Value &value, DocumentParams &params, json::Path path) {
  json::Path document = path.field("textDocument");
  return json::fromJSON(at(value, "textDocument.uri"), params.uri, document.field("uri"));
}

bool fromJSON(const json::Value &value, TextParams &params, json::Path path) {
  params.version = at(value, "textDocument.version").getAsInteger().value_or(0);
  const json::Array *changes = at(value, "contentChanges").getAsArray();
  const json::Value &holder =
      changes != nullptr && !changes->empty() ? changes->back() : at(value, "textDocument");
  return fromJSON(value, static_cast<DocumentParams &>(params), path) &&
         json::fromJSON(at(holder, "text"), params.text, path.field("text"));
}

bool fromJSON(const json::Value &value, RangeParams &params, json::Path path) {
  return fromJSON(value, static_cast<DocumentParams &>(params), path) &&
         json::ObjectMapper(value, path).map("range", params.range);
}

bool fromJSON(const json::Value &value, PositionParams &params, json::Path path) {
  return fromJSON(value, static_cast<DocumentParams &>(params), path) &&
         json::ObjectMapper(value, path).map("position", params.position);
}

} // namespace cuspill::lsp
