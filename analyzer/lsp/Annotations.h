// Code lenses, inlay hints and hovers: what an editor shows for every kernel, with or without a
// finding. A template is represented by its worst instantiation.
#pragma once

#include "commands/FileCheck.h"
#include "lsp/Connection.h"

namespace cuspill::lsp {

json::Array codeLensesOf(const FileCheck &check);

/// The lenses' text at the end of the kernel's line, for editors without lenses.
json::Array inlayHintsOf(const FileCheck &check);

/// A kernel's figures and causes, or a cause's weight; null elsewhere. The position counts from
/// zero, in UTF-16 units.
json::Value hoverOf(const FileCheck &check, unsigned line, unsigned character, bool markdown);

} // namespace cuspill::lsp
