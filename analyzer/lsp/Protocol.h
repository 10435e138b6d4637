// The parameters that llvm/Support/LSP/Protocol.h lacks, or reads more strictly than we need.
#pragma once

#include "lsp/Connection.h"

namespace cuspill::lsp {

/// The settings of docs/editors.md. What is unset keeps the command line's value.
struct EditorSettings {
  std::optional<std::string> build;
  std::optional<std::string> nvcc;
  /// The names, each followed by a blank.
  std::string architectures;
  std::optional<bool> measure;
  std::optional<bool> suggest;
  std::optional<bool> verbose;
  /// What is wrong with each setting that has been ignored.
  Strings complaints;
};

struct InitializeParams {
  /// The workspace's first folder, or empty.
  std::string root;
  bool hoverTakesMarkdown = false;
  /// The editor has inlay hints but no code lenses.
  bool prefersHints = false;
  /// The editor can be told to ask for its lenses or hints again.
  bool canRefresh = false;
  EditorSettings settings;
};

struct ConfigurationParams {
  /// Absent if the change is about another server.
  std::optional<EditorSettings> settings;
};

/// Of a request about a whole document, whose URI need not name a file.
struct DocumentParams {
  std::string uri;
};

/// Of didOpen, and of a didChange that has the whole text.
struct TextParams : DocumentParams {
  int64_t version = 0;
  std::string text;
};

struct RangeParams : DocumentParams {
  llvm::lsp::Range range;
};

struct PositionParams : DocumentParams {
  llvm::lsp::Position position;
};

bool fromJSON(const json::Value &value, InitializeParams &params, json::Path path);
bool fromJSON(const json::Value &value, ConfigurationParams &params, json::Path path);
bool fromJSON(const json::Value &value, DocumentParams &params, json::Path path);
bool fromJSON(const json::Value &value, TextParams &params, json::Path path);
bool fromJSON(const json::Value &value, RangeParams &params, json::Path path);
bool fromJSON(const json::Value &value, PositionParams &params, json::Path path);

} // namespace cuspill::lsp
