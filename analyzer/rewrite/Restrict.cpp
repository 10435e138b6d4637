// Declares the kernel's pointer parameters `__restrict__`, which lets loads move across stores.
#include "rewrite/Rules.h"

#include <clang/AST/Decl.h>

namespace cuspill {

std::optional<Rewrite> proposeRestrict(const KernelSite &site, const SourceEditor &editor) {
  Fix fix{"Declare the kernel's pointers __restrict__"};
  for (const clang::ParmVarDecl *parameter : site.written.parameters())
    if (parameter->getOriginalType()->isPointerType() &&
        !parameter->getType().isRestrictQualified() &&
        !parameter->getType()->isFunctionPointerType() && !parameter->getName().empty())
      if (const auto edit = editor.before(parameter->getLocation(), "__restrict__ "))
        fix.edits.push_back(*edit);
  return Rewrite{
      .kind = Rewrite::Kind::Restrict,
      .fix = std::move(fix),
      .effect = Effect::NeedsPromise,
      .promises = {{Promise::Kind::NoAliasing,
                    "what the kernel writes through one pointer, it reaches through no other"}}};
}

} // namespace cuspill
