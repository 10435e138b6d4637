#include "baseline/Mismatch.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {

namespace {

bool isMacro(StringRef flag) { return flag.starts_with("-D") || flag.starts_with("-U"); }

/// The flags that one side's build itself gives, and that the other side lacks.
Strings buildFlagsOnlyIn(const UnitRecord &one, const UnitRecord &other) {
  const Strings &built = one.buildFlags ? *one.buildFlags : one.flags;
  const Strings &otherBuilt = other.buildFlags ? *other.buildFlags : other.flags;
  Strings flags;
  llvm::copy_if(one.flags, std::back_inserter(flags), [&](const std::string &flag) {
    // Version 1 does not say where a flag came from. One that the configuration now sets to another
    // value is taken to have come from there.
    const auto setsItToo = [&](const std::string &rival) {
      return StringRef(rival).split('=').first == StringRef(flag).split('=').first &&
             !llvm::is_contained(otherBuilt, rival);
    };
    return llvm::is_contained(built, flag) && !llvm::is_contained(other.flags, flag) &&
           !llvm::is_contained(otherBuilt, flag) && llvm::none_of(other.flags, setsItToo);
  });
  return flags;
}

} // namespace

Mismatch mismatchOf(const RecordRef &now, const RecordRef &before, FlagsThatCount counted) {
  Mismatch mismatch;
  Strings reasons;
  const Target &was = before.target->target;
  const Target &is = now.target->target;
  // A binary and a JSON result have only the release.
  const bool releaseOnly = was.toolkit == was.release() || is.toolkit == is.release();
  if (releaseOnly ? was.release() != is.release() : was.toolkit != is.toolkit)
    reasons.push_back(
        formatted("is from another toolkit (CUDA {0}, now {1})", was.toolkit, is.toolkit));

  Strings &gone = mismatch.gone = buildFlagsOnlyIn(*before.unit, *now.unit);
  Strings &added = mismatch.added = buildFlagsOnlyIn(*now.unit, *before.unit);
  for (Strings *flags : {&gone, &added})
    llvm::erase_if(*flags, [&](StringRef flag) {
      return counted == FlagsThatCount::None ||
             (counted == FlagsThatCount::AllButMacros && isMacro(flag));
    });

  Strings flags;
  if (!gone.empty())
    flags.push_back("with " + llvm::join(gone, " "));
  if (!added.empty())
    flags.push_back("without " + llvm::join(added, " "));
  if (was.ptx != is.ptx)
    flags.push_back("from " + was.ptx.virtualName());
  if (!flags.empty())
    reasons.push_back(formatted("was built with other flags ({0})", llvm::join(flags, ", ")));
  else if (before.target->stage != now.target->stage)
    reasons.push_back(formatted("has {0} figures where these are {1}", nameOf(before.target->stage),
                                nameOf(now.target->stage)));
  mismatch.description = reasons.empty() ? "" : "the baseline " + listed(reasons);
  return mismatch;
}

} // namespace cuspill
