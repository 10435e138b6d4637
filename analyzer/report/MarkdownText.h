// Escapes text for GitHub's Markdown. GitHub looks for mentions, references, emoji and links after
// it has processed backslash escapes, so only code spans and blocks keep text literal.
#pragma once

#include "support/Text.h"

namespace cuspill::markdown {

/// An inline code span on one line.
std::string code(StringRef text);

/// Formats a message on one line. Quoted names, and anything else that is not a plain word, become
/// code spans.
std::string prose(StringRef message);

/// A fenced code block, including its final newline.
std::string codeBlock(StringRef text);

/// A line of a table, from cells that are Markdown already.
std::string tableRow(const Strings &cells);

} // namespace cuspill::markdown
