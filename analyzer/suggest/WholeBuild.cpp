#include "suggest/WholeBuild.h"

#include "compile/WholeFile.h"
#include "support/Log.h"
#include "support/Parallel.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

/// The warnings of ptxas, each under its words without numbers and paths.
std::map<std::string, std::string> ptxasWarningsIn(StringRef messages) {
  std::map<std::string, std::string> warnings;
  for (const StringRef line : linesOf(messages)) {
    const size_t start = std::min(line.find("warning"), line.find("Performance Loss"));
    if (!line.starts_with("ptxas") || start == StringRef::npos)
      continue;
    std::string words = line.drop_front(start).str();
    llvm::erase_if(words, llvm::isDigit);
    warnings.try_emplace(std::move(words), line.drop_front(start));
  }
  return warnings;
}

/// One run of one compiler, without the change and with it.
struct Build {
  std::string source;
  std::vector<Job> before;
  std::vector<Job> after;
  std::string objection;
  bool wasBroken = false;

  void run(const Cache &cache) {
    auto changed = compileWhole(after, cache);
    const std::string error = changed ? "" : llvm::toString(changed.takeError());
    const auto warnings = ptxasWarningsIn(error.empty() ? *changed : "");
    if (error.empty() && warnings.empty())
      return;
    const auto original =
        valueOrLog(compileWhole(before, cache), source + " does not compile as it is");
    wasBroken = !original;
    if (original && !error.empty())
      objection = formatted("breaks the build of {0}: {1}", source, error);
    for (const auto &[words, line] : warnings)
      if (original && !ptxasWarningsIn(*original).contains(words))
        objection = formatted("makes ptxas say of {0}: {1}", source, line);
  }
};

} // namespace

Expected<std::set<std::string>>
expectWholeBuild(const Context &context, llvm::ArrayRef<Unit> before, llvm::ArrayRef<Unit> after) {
  std::vector<Build> builds;
  for (const auto [was, is] : llvm::zip_equal(before, after)) {
    std::map<std::string, Build> byToolkit;
    for (const auto [original, changed] : llvm::zip_equal(was.jobs, is.jobs)) {
      Build &build = byToolkit[original.toolchain.fingerprint];
      build.source = was.source;
      build.before.push_back(original);
      build.after.push_back(changed);
    }
    std::ranges::move(llvm::make_second_range(byToolkit), std::back_inserter(builds));
  }
  forEachInParallel(builds.size(), context.settings.jobs,
                    [&](size_t at) { builds[at].run(context.cache); });
  if (interrupted())
    return failure("interrupted");
  std::set<std::string> broken;
  for (const Build &build : builds) {
    if (!build.objection.empty())
      return failure("{0}", build.objection);
    if (build.wasBroken)
      broken.insert(build.source);
  }
  return broken;
}

} // namespace cuspill
