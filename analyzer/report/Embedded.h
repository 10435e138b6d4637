// Gives access to the check pages and HTML assets that are compiled into the executable.
#pragma once

#include "support/Text.h"

namespace cuspill {

/// The text of a file in docs/checks or report/page, by its name; empty if there is none.
StringRef embeddedFile(StringRef name);

} // namespace cuspill
