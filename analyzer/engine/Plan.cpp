#include "engine/Plan.h"

#include "engine/Exposures.h"
#include "engine/LinkUsers.h"
#include "engine/RebaseToSnapshot.h"
#include "engine/SelectBinaries.h"
#include "project/SelectUnits.h"
#include "support/Log.h"
#include "support/Parallel.h"
#include "vcs/Git.h"

namespace cuspill {

namespace {

/// A commit may touch several subprojects. Their baseline serves only if they agree on it.
std::string configuredBaselineOf(const Plan &plan) {
  if (plan.selection.mode != SelectionMode::ChangedFiles || plan.units.empty())
    return plan.inputs.configuredBaseline;
  const std::string &first = plan.units.front().config->baseline;
  return llvm::all_of(plan.units, [&](const Unit &unit) { return unit.config->baseline == first; })
             ? first
             : "";
}

std::pair<BaselineKind, std::string> resolve(const BaselineChoice &choice, const Plan &plan) {
  using Kind = BaselineChoice::Kind;
  if (const std::string configured = configuredBaselineOf(plan);
      choice.mayBeConfigured() && !configured.empty())
    return {BaselineKind::File, configured};
  if (choice.kind == Kind::None || choice.kind == Kind::Configured)
    return {BaselineKind::None, ""};
  return {choice.kind == Kind::File ? BaselineKind::File : BaselineKind::Revision, choice.name};
}

/// Shard files store this hash, and those of different releases must still agree on it.
std::string hashOfRun(const Plan &whole) {
  const std::string baseline = whole.baselineKind == BaselineKind::File
                                   ? fileNameOf(whole.baselineName)
                                   : whole.baselineName;
  Strings parts{whole.selection.shard->options + " " + baseline};
  Strings texts(whole.units.size());
  forEachRangeInParallel(texts.size(), 0, [&](size_t first, size_t end) {
    for (size_t at = first; at < end; ++at)
      texts[at] = readIfPresent(whole.units[at].command().file).value_or("");
  });
  for (auto [unit, text] : llvm::zip(whole.units, texts)) {
    parts.push_back(unit.source);
    parts.push_back(std::move(text));
    llvm::append_range(parts, unit.command().codeFlags);
    for (const Job &job : unit.jobs)
      parts.push_back(job.target.label() + job.target.toolkit);
  }
  return digest(parts);
}

/// Sources are dealt to the shards in turn, which spreads a family of large ones.
std::vector<Unit> unitsOfShard(std::vector<Unit> units, const ShardChoice &shard) {
  std::map<std::string, size_t> positions;
  for (const Unit &unit : units)
    positions.try_emplace(unit.source, positions.size());
  llvm::erase_if(units, [&](const Unit &unit) {
    return positions[unit.source] % shard.count != shard.index - 1;
  });
  return units;
}

void reportMissing(const std::set<std::string> &sources, Plan &plan) {
  const auto sparse = sources.empty() ? sources : filesOutsideSparseCheckout(plan.inputs.root);
  size_t outside = 0;
  for (const std::string &source : sources) {
    const bool isOutside = sparse.contains(source);
    outside += isOutside ? 1 : 0;
    plan.omissions.insert(
        {isOutside ? Omission::Reason::OutsideSparseCheckout : Omission::Reason::FailsNow, source});
    if (!isOutside)
      plan.remarks.addProblem(source, Problem::Step::Input,
                              "the compile database lists it, but it does not exist; if it is "
                              "generated, build first, and else configure again");
  }
  if (outside > 0)
    plan.remarks.addNotice("not checked, because the sparse checkout leaves them out: " +
                           counted(outside, "source"));
}

/// The other relocatable units, with the snapshot's paths.
std::vector<Unit> linkCandidatesOf(const Context &context, const Plan &plan, UnitFilter wanted) {
  std::vector<Unit> others =
      otherRelocatableUnits(context, plan.selection, plan.snapshot, plan.inputs, plan.units);
  llvm::erase_if(others, std::not_fn(wanted));
  std::vector<Unit> units;
  for (RebasedUnit &each : rebaseToSnapshot(context, std::move(others), plan.snapshot))
    units.push_back(std::move(each.unit));
  return units;
}

void moveToSnapshot(const Context &context, Plan &plan) {
  for (auto &[unit, obstacle] :
       rebaseToSnapshot(context, std::exchange(plan.units, {}), plan.snapshot)) {
    if (obstacle.empty()) {
      plan.units.push_back(std::move(unit));
      continue;
    }
    plan.remarks.addProblem(unit.source, Problem::Step::Input,
                            "cannot be checked as it is staged, because it " + obstacle);
    plan.omissions.insert({Omission::Reason::FailsNow, unit.source});
  }
}

void addLinkUsers(const Context &context, Plan &plan) {
  const auto links = [](const Unit &unit) {
    return unit.jobs.front().stage() == Stage::BeforeLink;
  };
  if (llvm::none_of(plan.units, links))
    return;
  for (Unit &user : linkUsersOf(context, plan))
    if (user.config->excludes(user.entry.file))
      plan.omissions.insert({Omission::Reason::Excluded, user.source});
    else
      plan.units.push_back(std::move(user));
  std::ranges::stable_sort(plan.units, {}, &Unit::source);
  plan.units = numbered(std::move(plan.units));
}

/// Flags that come from a file under version control change with a commit, not with the build.
void addBuildFlags(const Context &context, Plan &plan) {
  const Planner planner(context, plan.selection, plan.inputs, plan.snapshot);
  std::map<std::string, bool> tracked;
  const auto isVersioned = [&](const std::string &file) {
    const auto [entry, added] = tracked.try_emplace(file);
    return added ? entry->second = isTracked(file) : entry->second;
  };
  for (Unit &unit : plan.units)
    if (!unit.config->flags.empty() || !unit.config->removeFlags.empty() ||
        !unit.command().optionsFiles.empty())
      unit.buildFlags = valueOrLog(planner.codeFlagsWithout(isVersioned, unit.entry, *unit.config),
                                   "cannot tell the build's own flags for " + unit.source);
}

/// The plan's inputs also have the compiled files and their folders, which count for its root.
Plan planOfSources(const Context &context, const Selection &selection, const Snapshot &snapshot,
                   const Strings &binaries) {
  Selection sources = selection;
  llvm::erase_if(sources.paths, [&](auto &path) { return llvm::is_contained(binaries, path); });
  Selection all = selection;
  llvm::append_range(all.paths, selection.binaryFolders);
  const bool onlyBinaries = sources.paths.empty() && !all.paths.empty();
  if (onlyBinaries && !all.overrides.flags)
    all.overrides.flags.emplace(); // No database is looked for.
  Plan plan{.selection = selection,
            .snapshot = snapshot,
            .inputs = readInputs(context, all, snapshot,
                                 selection.mode == SelectionMode::OpenFile ? BuildSearch::First
                                                                           : BuildSearch::Every)};
  plan.remarks = Remarks(plan.inputs.root);
  if (onlyBinaries)
    return plan;
  Strings paths = plan.inputs.paths;
  if (sources.paths.size() != all.paths.size()) {
    plan.inputs.paths.clear();
    for (const std::string &path : sources.paths)
      plan.inputs.paths.push_back(resolveFolderOf(path));
  }
  auto [units, remarks, omissions, missing] =
      selectUnits(context, sources, snapshot, plan.inputs,
                  [&](llvm::ArrayRef<Unit> likely, const Strings &changed) {
                    return findExposures(context, likely, snapshot, changed);
                  });
  plan.inputs.paths = std::move(paths);
  plan.units = std::move(units);
  plan.remarks = std::move(remarks);
  plan.omissions = std::move(omissions);
  reportMissing(missing, plan);
  return plan;
}

} // namespace

const Unit &Plan::unitOf(const KernelId &kernel) const {
  const auto ofSource = std::ranges::equal_range(units, kernel.source, {}, &Unit::source);
  return *std::ranges::find(ofSource, kernel.unit, &Unit::ordinal);
}

Plan select(const Context &context, const Selection &selection, const Snapshot &snapshot) {
  const PhaseTimer timer("selection");
  const Strings binaries = namedBinaries(selection);
  Plan plan = planOfSources(context, selection, snapshot, binaries);
  std::tie(plan.baselineKind, plan.baselineName) = resolve(selection.baseline, plan);
  plan.scope =
      plan.baselineKind == BaselineKind::None ? selection.scope : KernelScope::WholeSources;
  addBinaries(context, binaries, plan);
  if (snapshot.mirror)
    moveToSnapshot(context, plan);
  plan.linkCandidates = std::bind_front(linkCandidatesOf, std::cref(context));
  if (plan.records() && selection.followDeviceLinks)
    addLinkUsers(context, plan);
  if (selection.shard) {
    plan.run = hashOfRun(plan);
    plan.units = unitsOfShard(std::move(plan.units), *selection.shard);
  }
  for (const Unit &unit : plan.units)
    plan.configs.set(unit.source, unit.config);
  if (plan.records())
    addBuildFlags(context, plan);
  vlog("selected {0} under {1}", counted(plan.units.size(), "compile command"), plan.inputs.root);
  return plan;
}

} // namespace cuspill
