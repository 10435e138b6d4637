// Turns Clang's source locations into Locations. Start at locationOf().
#pragma once

#include "model/Location.h"

namespace clang {
class SourceLocation;
class SourceManager;
} // namespace clang

namespace cuspill {

/// A location inside a macro resolves to where the macro is expanded.
Location locationOf(clang::SourceLocation location, const clang::SourceManager &sources,
                    const PathContext &paths);

} // namespace cuspill
