// Sets a small factor on a loop that already has an unroll pragma.
#include "rewrite/Rules.h"

#include <clang/AST/Stmt.h>

namespace cuspill {
namespace {

std::optional<Rewrite> unrollBy(StringRef factor, const LoopSite &site,
                                const SourceEditor &editor) {
  if (!site.unrollFactor || site.unrollFactor == factor || site.unrollFactor == "1")
    return std::nullopt;
  return editor.singleEdit(
      Rewrite::Kind::UnrollLess, formatted("Unroll {0} {1} times", site.name, factor),
      editor.pragma(site.function, site.loop, site.pragma, "unroll " + factor.str()),
      site.loop.getSourceRange());
}

} // namespace

std::optional<Rewrite> proposeUnrollByTwo(const LoopSite &site, const SourceEditor &editor) {
  return unrollBy("2", site, editor);
}

std::optional<Rewrite> proposeUnrollByFour(const LoopSite &site, const SourceEditor &editor) {
  return unrollBy("4", site, editor);
}

} // namespace cuspill
