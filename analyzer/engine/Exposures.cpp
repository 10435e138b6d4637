#include "engine/Exposures.h"

#include "compile/Compile.h"
#include "engine/RebaseToSnapshot.h"
#include "support/Log.h"
#include "support/Parallel.h"

#include <mutex>

namespace cuspill {

namespace {

/// The job's dependencies apart from its source, with real paths. `command` is the job's before any
/// move to a mirror.
Dependencies inWorkTree(Dependencies found, const Job &job, const CompileCommand &command) {
  llvm::erase(found.read, job.command.file);
  // The work tree may still have a file that the snapshot has lost.
  if (!job.paths.mirror.empty())
    llvm::copy_if(found.rivals, std::back_inserter(found.probed), std::not_fn(exists));
  for (std::string &path : llvm::concat<std::string>(found.read, found.probed, found.rivals))
    path = job.paths.real(path);
  // The search path is resolved, so the links on the way to its folders need a look too.
  for (const PathOption &option : command.paths)
    if (option.spelling != option.path)
      found.rivals.push_back(joinPath(option.spelling, "any file"));
  return found;
}

} // namespace

std::vector<Exposure> findExposures(const Context &context, llvm::ArrayRef<Unit> units,
                                    const Snapshot &snapshot, const Strings &paths) {
  if (paths.empty())
    return std::vector<Exposure>(units.size());
  const PhaseTimer timer("finding what " + counted(units.size(), "compile") + " read");
  // A link that the user names stands for its target too.
  Strings watched = paths;
  for (const std::string &path : paths)
    watched.push_back(linkTargetOf(path) && !isFolder(path) ? resolvePath(path) : path);
  PathResolver resolver(watched);

  const std::vector<RebasedUnit> rebased = rebaseToSnapshot(context, units, snapshot);
  std::vector<Exposure> exposures(units.size());
  std::mutex mutex;
  forEachInParallel(units.size(), context.settings.jobs, [&](size_t at) {
    Exposure &exposure = exposures[at];
    for (const Job &job : rebased[at].unit.jobs) {
      auto found = dependenciesOf(job, context.cache);
      if (!found) {
        exposure.failure = llvm::toString(found.takeError());
        return;
      }
      const Dependencies real = inWorkTree(std::move(*found), job, units[at].command());
      const std::scoped_lock lock(mutex);
      for (const unsigned position : real.watchedBy(resolver))
        exposure.paths.insert(position % paths.size());
      exposure.source = !resolver.resolve(units[at].command().file).watched.empty();
    }
  });
  return exposures;
}

} // namespace cuspill
