#pragma once

// What is shown of every kernel, whether or not it has a finding. Of a template, the worst
// instantiation speaks.

#include "commands/FileCheck.h"
#include "lsp/Connection.h"

namespace cuspill::lsp {

json::Array codeLensesOf(const FileCheck &check);

/// The same at the end of the kernel's line, for editors without lenses.
json::Array inlayHintsOf(const FileCheck &check);

/// For a kernel's name its figures and causes, for a cause its weight, and else null. The position
/// is the protocol's.
json::Value hoverOf(const FileCheck &check, unsigned line, unsigned character, bool markdown);

} // namespace cuspill::lsp
