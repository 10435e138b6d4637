// Findings as LSP diagnostics, and their fixes as code actions.
#pragma once

#include "commands/FileCheck.h"
#include "lsp/Connection.h"

namespace cuspill::lsp {

/// The name at the location, or its line if it has no column.
json::Object rangeOf(const Location &location, const Sources &sources);

/// The findings, and a word on whatever was not analysed. The URI is the file's.
json::Array diagnosticsOf(const FileCheck &check, const std::string &uri);

/// The fixes of the findings that are shown on those lines, which count from zero.
json::Array codeActionsOf(const FileCheck &check, const std::string &uri, unsigned firstLine,
                          unsigned lastLine);

} // namespace cuspill::lsp
