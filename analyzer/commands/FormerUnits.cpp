#include "commands/FormerUnits.h"

#include "baseline/Identity.h"
#include "engine/Analysis.h"
#include "engine/RebaseToSnapshot.h"
#include "project/SelectUnits.h"
#include "support/Log.h"

#include <llvm/Support/Path.h>

namespace cuspill {

namespace {

bool sameTargets(const Unit &a, const Unit &b) {
  return std::ranges::equal(a.jobs, b.jobs, {}, &Job::target, &Job::target);
}

} // namespace

FormerUnits::FormerUnits(const Context &context, const Plan &plan, const Snapshot &revision)
    : today(context, plan.selection, plan.inputs, plan.snapshot), context(context), plan(plan),
      revision(revision), then(context, plan.selection, plan.inputs, revision) {}

const Strings &FormerUnits::differences() {
  if (!differing)
    differing = valueOrLog(revision.mirror->differences(), "taking every file as changed")
                    .value_or(Strings{plan.inputs.root});
  return *differing;
}

const Strings &FormerUnits::deleted() {
  if (gone)
    return *gone;
  gone.emplace();
  // A commit's own paths are known without asking git about the whole tree.
  const bool isCommit = plan.selection.mode == SelectionMode::ChangedFiles;
  for (const std::string &path : isCommit ? plan.inputs.paths : differences())
    if ((isCommit && plan.snapshot.mirror
             ? !plan.snapshot.mirror->tracks(plan.inputs.relative(path))
             : !exists(path)) &&
        revision.mirror->tracks(plan.inputs.relative(path)))
      gone->push_back(plan.inputs.relative(path));
  return *gone;
}

std::optional<FormerUnit> FormerUnits::formerSelfOf(const Unit &unit) {
  const std::string &file = unit.entry.file;
  if (revision.mirror->provide(file, Mirror::Reach::Certain) ||
      revision.mirror->tracks(unit.source) ||
      llvm::any_of(llvm::make_first_range(revision.mirror->failures()),
                   [&](StringRef path) { return isWithin(file, path); }))
    return FormerUnit{unit, unit.source};
  if (const auto source = predecessorOf(unit))
    return FormerUnit{unit, *source};
  return std::nullopt;
}

std::optional<FormerUnit> FormerUnits::unitFor(const std::string &source) {
  const std::string path = plan.inputs.absolute(source);
  const auto config = today.configs.configFor(path);
  if (plan.units.empty() || config == nullptr || config->excludes(path))
    return std::nullopt;
  if (const auto entries = plan.inputs.entriesFor(path); !entries.empty())
    if (auto unit = valueOrLog(today.plan(entries.front(), config), "cannot plan " + source))
      return FormerUnit{std::move(*unit), source};
  const auto neighbour = llvm::find_if(
      plan.units, [&](auto &unit) { return parentOf(unit.source) == parentOf(source); });
  return FormerUnit{neighbour == plan.units.end() ? plan.units.front() : *neighbour, source};
}

/// Where the revision had a file or a folder that has since moved with a submodule or its contents.
std::optional<std::string> FormerUnits::formerPlaceOf(const std::string &path) {
  constexpr size_t mostTried = 16;
  size_t tried = 0;
  for (const std::string &added : deleted().empty() ? Strings() : differences()) {
    const bool above = added != path && isWithin(path, added);
    if ((!above && !isWithin(added, path)) || ++tried > mostTried)
      continue;
    for (const std::string &name : deleted()) {
      StringRef place = name;
      if (above && revision.mirror->tracks(name + path.substr(added.size())))
        return plan.inputs.absolute(name + path.substr(added.size()));
      if (!above &&
          (added != path ? place.consume_back(added.substr(path.size()))
                         : isFolder(path) && isFolder(revision.pathTo(plan.inputs.absolute(name)))))
        return plan.inputs.absolute(place);
    }
  }
  return std::nullopt;
}

/// The deleted file that a new source is most like, as git's rename detection would find it.
std::optional<std::string> FormerUnits::predecessorOf(const Unit &unit) {
  constexpr unsigned leastPercentOfLines = 30;
  if (const auto moved = formerPlaceOf(unit.entry.file))
    return plan.inputs.relative(*moved);
  const auto isNamesake = [&](StringRef path) {
    return fileNameOf(path) == fileNameOf(unit.source);
  };
  const bool hasNamesake = llvm::any_of(deleted(), isNamesake);
  const std::string text = plan.snapshot.read(unit.entry.file).value_or("");
  unsigned best = hasNamesake ? 0 : leastPercentOfLines;
  std::optional<std::string> predecessor;
  for (const std::string &path : deleted()) {
    if (hasNamesake ? !isNamesake(path)
                    : llvm::sys::path::extension(path) != llvm::sys::path::extension(unit.source))
      continue;
    const unsigned likeness =
        similarity(text, revision.read(plan.inputs.absolute(path)).value_or(""), "\r\n");
    if (likeness > best) {
      best = likeness;
      predecessor = path;
    }
  }
  return predecessor;
}

/// Only the flags are the revision's. Today's configuration decides later which kernels count.
std::shared_ptr<const Config> FormerUnits::configFor(const FormerUnit &former, Flags flags,
                                                     std::vector<Arch> archs) {
  const auto &now = former.model.config;
  const auto old = flags == Flags::Former ? then.configs.configFor(former.source) : nullptr;
  auto &config = configs[{now.get(), old.get(), archs}];
  if (config == nullptr) {
    Config mixed = *now;
    mixed.exclude.clear();
    if (old != nullptr)
      std::tie(mixed.folder, mixed.flags, mixed.removeFlags) =
          std::tie(old->folder, old->flags, old->removeFlags);
    if (!archs.empty())
      mixed.architectures = std::move(archs);
    config = std::make_shared<const Config>(std::move(mixed));
  }
  return config;
}

Expected<Unit> FormerUnits::planned(const FormerUnit &former, Flags flags) {
  DatabaseEntry entry = former.model.entry;
  entry.file = plan.inputs.absolute(former.source);
  Planner &planner = flags == Flags::Former ? then : today;
  auto unit = planner.plan(entry, configFor(former, flags, {}));
  if (unit && !sameTargets(*unit, former.model)) {
    std::vector<Arch> archs;
    for (const Job &job : former.model.jobs)
      if (!job.target.jit)
        archs.push_back(job.target.arch);
    unit = planner.plan(entry, configFor(former, flags, std::move(archs)));
  }
  if (!unit)
    return unit;
  for (Job &job : unit->jobs)
    for (PathOption &option : job.command.paths)
      if (const std::string name = plan.inputs.relative(option.spelling);
          name != option.spelling && !StringRef(name).contains("..") &&
          !revision.mirror->tracks(name) && !deleted().empty())
        if (const auto place = formerPlaceOf(option.path))
          option.spelling = option.path = *place;
  return unit;
}

bool FormerUnits::hasSameCommand(const Unit &unit) {
  const auto old =
      valueOrLog(planned({unit, unit.source}, Flags::Former), "the revision's flags do not serve");
  const auto now =
      valueOrLog(planned({unit, unit.source}, Flags::Todays), "today's flags do not serve");
  return old && now && old->command() == now->command();
}

std::vector<Unit> FormerUnits::linkCandidates(const Plan &past, Flags flags, UnitFilter wanted) {
  std::set<std::string> known;
  for (const Unit &unit : past.units)
    known.insert(unit.source);
  std::vector<FormerUnit> others;
  for (const Unit &unit :
       otherRelocatableUnits(context, plan.selection, plan.snapshot, plan.inputs, {}))
    if (auto former = formerSelfOf(unit))
      others.push_back(std::move(*former));
  // A callee may have lived in a source that has since been deleted.
  const auto model = llvm::find_if(
      plan.units, [](const Unit &unit) { return unit.command().options.relocatable; });
  for (const std::string &source : deleted())
    if (model != plan.units.end() && plan.inputs.mayBeCuda(plan.inputs.absolute(source)) &&
        std::ranges::count(others, source, &FormerUnit::source) == 0)
      others.push_back({*model, source});

  std::vector<Unit> units;
  for (const FormerUnit &former : others)
    if (!known.contains(former.source))
      if (auto unit =
              valueOrLog(planned(former, flags), former.source + " is left out of device links");
          unit && wanted(*unit))
        units.push_back(std::move(*unit));
  std::vector<Unit> usable;
  for (auto &[unit, obstacle] : rebaseToSnapshot(context, std::move(units), revision))
    if (obstacle.empty())
      usable.push_back(std::move(unit));
  return usable;
}

Results FormerUnits::measure(llvm::ArrayRef<FormerUnit> formers, Flags flags, const Depth &depth) {
  Plan past{.snapshot = revision,
            .scope = KernelScope::WholeSources,
            .remarks = Remarks(plan.inputs.root)};
  past.inputs.root = plan.inputs.root;
  past.linkCandidates = [&](const Plan &self, UnitFilter wanted) {
    return linkCandidates(self, flags, wanted);
  };
  std::vector<Unit> units;
  std::set<std::pair<std::string, Strings>> seen; // The parts of a split file have one predecessor.
  for (const FormerUnit &former : formers) {
    auto unit = planned(former, flags);
    if (!unit)
      past.remarks.addProblem(former.source, Problem::Step::Baseline,
                              "has no command: " + llvm::toString(unit.takeError()));
    else if (seen.emplace(former.source, unit->command().codeFlags).second ||
             former.source == former.model.source)
      units.push_back(std::move(*unit));
  }
  std::ranges::stable_sort(units, {}, &Unit::source);
  for (auto &[unit, obstacle] : rebaseToSnapshot(context, numbered(std::move(units)), revision))
    if (obstacle.empty())
      past.units.push_back(std::move(unit));
    else
      past.remarks.addProblem(unit.source, Problem::Step::Baseline, obstacle);

  Results results = analyze(context, past, depth);
  for (const Problem &problem : results.remarks.problems)
    if (problem.fatal)
      results.analysedSources.erase(problem.file);
  llvm::erase_if(results.kernels, [&](const Kernel &kernel) {
    return !results.analysedSources.contains(kernel.id.source);
  });
  return results;
}

Results FormerUnits::measure(llvm::ArrayRef<FormerUnit> units, const Depth &depth) {
  Results results = measure(units, Flags::Former, depth);
  // The revision's configuration may not have had the flags that its sources needed.
  std::vector<FormerUnit> failed;
  std::set<std::string> retried;
  for (const FormerUnit &former : units)
    if (!results.analysedSources.contains(former.source) && !hasSameCommand(former.model))
      retried.insert(former.source);
  llvm::copy_if(units, std::back_inserter(failed),
                [&](auto &former) { return retried.contains(former.source); });
  if (failed.empty())
    return results;
  Results again = measure(failed, Flags::Todays, depth);
  std::erase_if(results.remarks.problems,
                [&](const Problem &problem) { return retried.contains(problem.file); });
  results.remarks.add(again.remarks);
  results.analysedSources.merge(again.analysedSources);
  std::ranges::move(again.kernels, std::back_inserter(results.kernels));
  return results;
}

} // namespace cuspill
