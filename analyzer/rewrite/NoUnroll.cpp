// Gives a loop `#pragma unroll 1`, so that only one iteration's values are live at a time.
#include "rewrite/Rules.h"

#include <clang/AST/Stmt.h>

namespace cuspill {

std::optional<Rewrite> proposeNoUnroll(const LoopSite &site, const SourceEditor &editor) {
  if (site.unrollFactor == "1")
    return std::nullopt;
  return editor.singleEdit(Rewrite::Kind::NoUnroll, "Do not unroll " + site.name,
                           editor.pragma(site.function, site.loop, site.pragma, "unroll 1"),
                           site.loop.getSourceRange());
}

} // namespace cuspill
