// Gives a loop a bare `#pragma unroll`, which can make the indices of a local array constant.
#include "rewrite/Rules.h"

#include <clang/AST/Stmt.h>

namespace cuspill {

std::optional<Rewrite> proposeUnrollFully(const LoopSite &site, const SourceEditor &editor) {
  if (site.unrollFactor && site.unrollFactor->empty())
    return std::nullopt;
  return editor.singleEdit(Rewrite::Kind::UnrollFully, formatted("Unroll {0} fully", site.name),
                           editor.pragma(site.function, site.loop, site.pragma, "unroll"),
                           site.loop.getSourceRange());
}

} // namespace cuspill
