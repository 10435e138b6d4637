#include "frontend/Locations.h"

#include <clang/Basic/SourceManager.h>

namespace cuspill {

Location locationOf(clang::SourceLocation location, const clang::SourceManager &sources,
                    const PathContext &paths) {
  const clang::PresumedLoc presumed = sources.getPresumedLoc(sources.getExpansionLoc(location));
  if (presumed.isInvalid())
    return {};
  Location result = paths.locate(presumed.getFilename());
  result.line = presumed.getLine();
  result.column = presumed.getColumn();
  return result;
}

} // namespace cuspill
