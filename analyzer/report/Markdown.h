// Prints a report as a Markdown summary for a pull request.
#pragma once

#include "model/Report.h"

#include <llvm/Support/raw_ostream.h>

namespace cuspill {

/// A summary for a pull request, in GitHub's Markdown. It always fits GitHub's size limit for a
/// comment.
void printMarkdown(const Report &report, llvm::raw_ostream &out);

} // namespace cuspill
