#include "model/Config.h"

#include "model/KernelPattern.h"
#include "support/Files.h"

#include <llvm/ADT/StringExtras.h>

#include <fnmatch.h>

namespace cuspill {

namespace {

bool applies(const KernelSettings &settings, const Kernel &kernel) {
  return llvm::any_of(settings.patterns,
                      [&](StringRef pattern) { return matchesKernel(pattern, kernel); });
}

/// Matches as .gitignore does: a pattern with a slash is anchored at the folder, one without
/// matches any path component, and a match on a folder covers its contents.
bool matchesPath(StringRef pattern, const std::string &path) {
  pattern = pattern.rtrim('/');
  if (!pattern.contains('/'))
    return llvm::any_of(llvm::split(path, '/'), [&](StringRef name) {
      return fnmatch(pattern.str().c_str(), name.str().c_str(), 0) == 0;
    });
  pattern.consume_front("./");
  pattern.consume_front("/");
  const int flags = FNM_LEADING_DIR | (pattern.contains("**") ? 0 : FNM_PATHNAME);
  return fnmatch(pattern.str().c_str(), path.c_str(), flags) == 0 ||
         fnmatch(replaceAll(pattern, "**/", "").c_str(), path.c_str(), flags) == 0;
}

} // namespace

bool Config::excludes(StringRef path) const {
  if (exclude.empty() || !isWithin(path, folder))
    return false;
  const std::string relative = relativeTo(path, folder);
  return llvm::any_of(exclude, [&](StringRef pattern) { return matchesPath(pattern, relative); });
}

Policy Config::policyFor(const Kernel &kernel) const {
  Policy policy{thresholds, tolerances, {}};
  Tolerances &allowed = policy.tolerances;
  for (const KernelSettings &settings : kernels) {
    if (!applies(settings, kernel))
      continue;
    for (auto limit : {&Budget::registers, &Budget::spillBytes, &Budget::stackBytes,
                       &Budget::sharedBytes, &Budget::occupancy})
      if (settings.budget.*limit)
        policy.budget.*limit = settings.budget.*limit;
    allowed.spillBytes = settings.spillTolerance.value_or(allowed.spillBytes);
    allowed.stackBytes = settings.stackTolerance.value_or(allowed.stackBytes);
    allowed.occupancy = settings.occupancyTolerance.value_or(allowed.occupancy);
  }
  return policy;
}

std::vector<unsigned> Config::blockSizesFor(const Kernel &kernel) const {
  for (const KernelSettings &settings : llvm::reverse(kernels))
    if (!settings.blockSizes.empty() && applies(settings, kernel))
      return settings.blockSizes;
  return {};
}

const Config &Configs::of(const std::string &source) const {
  static const Config defaults;
  const auto found = bySource.find(source);
  return found == bySource.end() ? defaults : *found->second;
}

} // namespace cuspill
