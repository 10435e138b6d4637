#include "engine/RebaseToSnapshot.h"

#include "compile/Compile.h"
#include "project/IncludeScan.h"
#include "support/Log.h"
#include "support/Parallel.h"

namespace cuspill {

namespace {

using Reach = Mirror::Reach;

/// Moves one unit into the mirror, and provides what its #include lines may lead to.
class Mover {
public:
  Mover(Mirror &mirror, const Unit &unit)
      : mirror(mirror), prefix(mirror.prefix()), root(unit.jobs.front().paths.root) {}

  Unit move(Unit unit) {
    // Folders outside the project keep their paths where they can, so that the cache entries of the
    // work tree serve for the snapshot too.
    const CompileCommand all = moved(unit.command(), /*everything=*/true);
    PathResolver resolver;
    IncludeScan(all, resolver, {}, std::bind_front(&Mover::provide, this)).add(all.file);
    for (Job &job : unit.jobs) {
      job.command = moved(std::move(job.command), leadsBack);
      job.paths.root = prefix + root;
      job.paths.mirror = prefix;
      job.paths.folder = job.command.folder;
    }
    return unit;
  }

private:
  bool provide(llvm::ArrayRef<IncludeScan::Candidate> candidates,
               IncludeScan::Directive directive) {
    for (const Reach reach : {Reach::Certain, Reach::Doubtful}) {
      bool found = directive == IncludeScan::Directive::HasInclude;
      for (const auto &[folder, path] : candidates) {
        const auto file = isWithin(path, prefix) ? mirror.provide(path.substr(prefix.size()), reach)
                                                 : std::nullopt;
        found |= file.has_value();
        leadsBack |= file && isWithin(*file, root) && !isWithin(folder, prefix + root);
      }
      if (found)
        break;
    }
    return false;
  }

  /// `path` is where the spelling leads today. In the snapshot its links may lead elsewhere.
  std::string place(const std::string &spelling, const std::string &path, bool everything) {
    const auto then = mirror.provide(spelling, Reach::Doubtful);
    const std::string &real = then ? *then : path;
    return everything || isWithin(real, root) || isWithin(path, root) ? prefix + real : path;
  }

  /// A file that is a link keeps its own name, as in resolveFolderOf().
  std::string placeFile(const std::string &spelling, const std::string &path, bool everything) {
    const auto file = mirror.provide(spelling, Reach::Doubtful);
    leadsBack |= file && isWithin(*file, root) && !isWithin(path, root);
    return joinPath(place(parentOf(spelling), parentOf(path), everything), fileNameOf(path));
  }

  CompileCommand moved(CompileCommand command, bool everything) {
    command.file = placeFile(command.file, command.file, everything);
    command.folder = place(command.folder, command.folder, everything);
    if (!isFolder(command.folder))
      command.folder = prefix + root;
    for (PathOption &option : command.paths)
      if (option.path.starts_with("/") && !isToolkitHeaderFolder(option.path))
        option.spelling = option.path = option.flag == "-include"
                                            ? placeFile(option.spelling, option.path, everything)
                                            : place(option.spelling, option.path, everything);
    // A macro may hold a header's path.
    for (std::string &word : llvm::concat<std::string>(command.arguments, command.languageFlags))
      word = replaceAll(word, root + "/", prefix + root + "/");
    return command;
  }

  Mirror &mirror;
  const std::string prefix;
  const std::string root;
  /// A file outside the project includes one of the project's by a link or by its path.
  bool leadsBack = false;
};

/// Returns whether the mirror has gained a file that could change what the job reads.
bool provideRivals(Mirror &mirror, const Dependencies &dependencies) {
  bool gained = false;
  for (const std::string &path :
       llvm::concat<const std::string>(dependencies.probed, dependencies.rivals))
    if (isWithin(path, mirror.prefix()) && !exists(path))
      gained |=
          mirror.provide(path.substr(mirror.prefix().size()), Reach::Certain) && !isFolder(path);
  return gained;
}

std::string obstacleTo(const Job &job, const Dependencies &dependencies, const Snapshot &snapshot) {
  const std::string root = job.paths.real(job.paths.root);
  PathResolver resolver;
  for (const std::string &spelling : dependencies.read) {
    const std::string &file = resolver.resolve(spelling).path;
    if (isWithin(file, root) && !isWithin(file, job.paths.mirror) &&
        llvm::none_of(job.toolchain.includeFolders,
                      [&](StringRef own) { return isWithin(file, own); }) &&
        readIfPresent(snapshot.pathTo(file)) != readIfPresent(file))
      return formatted("still reads the work tree's {0}, by a path that cannot be redirected",
                       relativeTo(file, root));
  }
  for (const auto &[path, reason] : snapshot.mirror->failures())
    for (const std::string &wanted :
         llvm::concat<const std::string>(dependencies.probed, dependencies.rivals))
      if (isWithin(job.paths.real(wanted), path))
        return formatted("cannot read {0}: {1}", relativeTo(path, root), reason);
  return "";
}

/// The scan does not see an include that a macro or a system header makes. So the preprocessor is
/// run, and run again for as long as it shows that the mirror lacked a file.
void verify(const Context &context, std::vector<RebasedUnit> &units, const Snapshot &snapshot) {
  struct Check {
    RebasedUnit *unit = nullptr;
    const Job *job = nullptr;
    std::optional<Dependencies> dependencies;
    bool hasEverything = false;
  };
  std::vector<Check> open;
  for (RebasedUnit &unit : units)
    for (const Job &job : unit.unit.jobs)
      open.push_back({&unit, &job});
  Mirror &mirror = *snapshot.mirror;
  while (!open.empty() && !interrupted()) {
    forEachInParallel(open.size(), context.settings.jobs, [&](size_t at) {
      open[at].dependencies = valueOrLog(dependenciesOf(*open[at].job, context.cache),
                                         "cannot preprocess " + describe(*open[at].job));
    });
    bool needsEverything = false;
    llvm::erase_if(open, [&](Check &check) {
      const auto &found = check.dependencies;
      if ((!found || !found->complete) && !std::exchange(check.hasEverything, true)) {
        needsEverything = true;
        return false;
      }
      if (found && provideRivals(mirror, *found))
        return false;
      if (found && check.unit->obstacle.empty())
        check.unit->obstacle = obstacleTo(*check.job, *found, snapshot);
      else if (!found && !mirror.failures().empty())
        check.unit->obstacle = "cannot be compiled: " + mirror.failures().begin()->second;
      return true;
    });
    if (needsEverything)
      mirror.provideAll();
  }
}

} // namespace

std::vector<RebasedUnit> rebaseToSnapshot(const Context &context, std::vector<Unit> units,
                                          const Snapshot &snapshot) {
  std::vector<RebasedUnit> rebased;
  for (Unit &unit : units)
    rebased.push_back(
        {snapshot.mirror ? Mover(*snapshot.mirror, unit).move(unit) : std::move(unit)});
  if (snapshot.mirror)
    verify(context, rebased, snapshot);
  return rebased;
}

} // namespace cuspill
