#include "commands/Commands.h"

#include "commands/KernelHistory.h"
#include "model/KernelPattern.h"
#include "project/IncludeScan.h"
#include "report/BisectionReport.h"
#include "report/Text.h"
#include "support/Log.h"
#include "vcs/Git.h"
#include "vcs/History.h"

namespace cuspill {

namespace {

/// Drops the units that read no file with the kernel's name in it, unless that would leave none.
void keepUnitsThatName(StringRef pattern, Plan &plan) {
  const std::string name = identifierIn(pattern);
  if (plan.units.size() < 2 || name.empty())
    return;
  PathResolver resolver;
  std::map<std::string, bool> mentions;
  std::vector<Unit> kept;
  for (const Unit &unit : plan.units) {
    IncludeScan scan(unit.command(), resolver, {}, [](auto, auto) { return false; });
    scan.add(unit.command().file);
    if (llvm::any_of(scan.files(), [&](const std::string &file) {
          const auto [known, added] = mentions.try_emplace(file);
          return added ? known->second = StringRef(readIfPresent(file).value_or("")).contains(name)
                       : known->second;
        }))
      kept.push_back(unit);
  }
  if (!kept.empty())
    plan.units = std::move(kept);
}

class Bisector {
public:
  Bisector(const Context &context, Plan plan, Depth depth)
      : context(context), plan(std::move(plan)), depth(std::move(depth)) {}

  Expected<Bisection> run(const BisectRange &range, StringRef pattern) {
    const std::string &root = plan.inputs.root;
    if (Error error = expectRepository(root))
      return error;
    const auto first = commitOf(root, range.good);
    const auto last = commitOf(root, range.bad);
    if (!first || !last)
      return failure(
          "git knows no commit '{0}'; check its name, or fetch it if the clone is shallow",
          first ? range.bad : range.good);
    auto line = lineOfDescent(root, *first, *last);
    if (!line)
      return line.takeError();
    if (line->empty())
      return failure("{0} is not an earlier commit in the history of {1}; give --good an ancestor",
                     range.good, range.bad);
    good = *first;
    bad = *last;
    if (Error error = chooseSubject(range, pattern))
      return error;
    if (Error error = search(good, *line))
      return error;
    return std::move(result);
  }

private:
  enum class Verdict : uint8_t { Good, Bad, Unknown };

  Error measure(const std::string &commit, Sought sought) {
    if (!attempts.emplace(commit, sought).second)
      return Error::success();
    auto kernels = measureCommit(context, plan, depth, commit, sought);
    if (!kernels)
      return kernels.takeError();
    dependencies.insert(kernels->dependencies.begin(), kernels->dependencies.end());
    measured[commit] = std::move(*kernels);
    return interrupted() ? failure("interrupted") : Error::success();
  }

  /// Looks in other sources only if the selected ones do not have the kernel.
  Error measure(const std::string &commit) {
    if (Error error = measure(commit, Sought::Selected))
      return error;
    return subjectAt(commit) ? Error::success() : measure(commit, Sought::AlsoElsewhere);
  }

  /// The pairs of a kernel at the good commit and at the bad one, of which one has that name.
  std::vector<std::pair<KernelOnTarget, KernelOnTarget>> pairsNamed(StringRef pattern) const {
    std::vector<std::pair<KernelOnTarget, KernelOnTarget>> pairs;
    const std::vector<Kernel> &before = measured.at(good).kernels;
    const std::vector<Kernel> &after = measured.at(bad).kernels;
    const auto isNamed = [&](const Kernel &kernel) { return matchesKernel(pattern, kernel); };
    const bool byNewName = llvm::any_of(after, isNamed);
    for (const Kernel &kernel : llvm::make_filter_range(byNewName ? after : before, isNamed))
      for (const TargetFacts &facts : kernel.targets) {
        const KernelOnTarget named{kernel, facts.target};
        if (const auto other =
                counterpartOf(named, byNewName ? after : before, byNewName ? before : after))
          pairs.emplace_back(byNewName ? *other : named, byNewName ? named : *other);
      }
    return pairs;
  }

  Error explainAbsence(const BisectRange &range, StringRef pattern) const {
    for (const auto &[name, commit] : {std::tie(range.bad, bad), std::tie(range.good, good)})
      if (const std::string &reason = measured.at(commit).failure; !reason.empty())
        return failure("at {0}, {1}", name, reason);
    Strings names;
    for (const Kernel &kernel : measured.at(bad).kernels) {
      if (matchesKernel(pattern, kernel))
        return failure("'{0}' does not exist at {1}; give --good a later commit", pattern,
                       range.good);
      if (!llvm::is_contained(names, kernel.familyName()))
        names.push_back(kernel.familyName());
    }
    return failure("no kernel at {0} is named '{1}'{2}", range.bad, pattern,
                   names.empty() ? "" : suggestion(pattern, names));
  }

  /// Of the named kernel's instantiations and targets, it takes the one that has worsened most.
  Error chooseSubject(const BisectRange &range, StringRef pattern) {
    for (const Sought sought : {Sought::Selected, Sought::AlsoElsewhere})
      if (sought == Sought::Selected || pairsNamed(pattern).empty())
        if (Error error = llvm::joinErrors(measure(bad, sought), measure(good, sought)))
          return error;
    const auto pairs = pairsNamed(pattern);
    if (pairs.empty())
      return explainAbsence(range, pattern);
    for (const Figure figure :
         {Figure::Spill, Figure::Stack, Figure::Occupancy, Figure::Registers}) {
      const auto growth = [&](const auto &pair) {
        const auto before = pair.first.badness(figure);
        const auto after = pair.second.badness(figure);
        return before && after ? *after - *before : 0;
      };
      const auto worst = std::ranges::max_element(pairs, {}, growth);
      if (range.figure.value_or(figure) != figure || growth(*worst) <= 0)
        continue;
      std::tie(atGood, atBad) = *worst;
      result.figure = figure;
      if (const auto worse = llvm::count_if(pairs, [&](auto &pair) { return growth(pair) > 0; });
          worse > 1)
        result.notices.push_back(formatted(
            "{0} instantiations or targets are worse; this follows the one that has worsened most",
            worse));
      return Error::success();
    }
    if (range.figure == Figure::Occupancy && !pairs.front().second.badness(Figure::Occupancy))
      return failure("the occupancy of '{0}' is not known, because its block size is not; give it "
                     "a 'block-size' in {1}",
                     pattern, configFileName);
    return failure("'{0}' is no worse at {1} than at {2}{3}", pattern, range.bad, range.good,
                   range.figure ? " in " + nameOf(*range.figure).str() : "");
  }

  std::optional<KernelOnTarget> subjectAt(const std::string &commit) const {
    const std::vector<Kernel> &kernels = measured.at(commit).kernels;
    if (auto found = counterpartOf(atBad, measured.at(bad).kernels, kernels);
        found && commit != good)
      return found;
    return counterpartOf(atGood, measured.at(good).kernels, kernels);
  }

  Expected<Verdict> judge(const std::string &commit) {
    if (Error error = measure(commit))
      return error;
    const auto subject = subjectAt(commit);
    const auto badness = subject ? subject->badness(result.figure) : std::nullopt;
    if (!badness) {
      vlog("skipping {0}, where the kernel has no such figure: {1}", commit,
           measured.at(commit).failure);
      return Verdict::Unknown;
    }
    return badness > atGood.badness(result.figure) ? Verdict::Bad : Verdict::Good;
  }

  /// A changed submodule stands for the files in it.
  bool matters(const std::string &path) const {
    const auto inside = dependencies.lower_bound(path + "/");
    return dependencies.contains(path) || (inside != dependencies.end() && isWithin(*inside, path));
  }
  bool matters(const Commit &commit) const {
    return llvm::any_of(commit.paths, [&](const std::string &path) { return matters(path); });
  }

  /// `open` starts after a good commit, and ends with a bad one. Each commit that is measured may
  /// show further files to matter, so the candidates are listed anew at each step.
  Error search(std::string lastGood, llvm::ArrayRef<Commit> open) {
    std::set<std::string> skipped;
    while (true) {
      while (open.size() > 1 && !matters(open.back()))
        open = open.drop_back();
      std::vector<size_t> candidates;
      for (const auto [position, commit] : llvm::enumerate(open.drop_back()))
        if (matters(commit) && !skipped.contains(commit.hash))
          candidates.push_back(position);
      if (candidates.empty())
        break;
      const size_t middle = candidates[candidates.size() / 2];
      auto verdict = judge(open[middle].hash);
      if (!verdict)
        return verdict.takeError();
      if (*verdict == Verdict::Unknown)
        skipped.insert(open[middle].hash);
      else if (*verdict == Verdict::Bad)
        open = open.take_front(middle + 1);
      else
        lastGood = std::exchange(open, open.drop_front(middle + 1))[middle].hash;
    }
    const Commit &culprit = open.back();
    for (const Commit &commit : open)
      if (skipped.contains(commit.hash))
        result.skipped.push_back(commit.hash);
    auto inBranch = result.skipped.empty() ? searchMergedBranch(culprit) : false;
    if (!inBranch)
      return inBranch.takeError();
    return *inBranch ? Error::success() : conclude(lastGood, culprit);
  }

  /// A merge is the cause only if the branch that it merges was still good. Returns whether the
  /// search has ended in that branch.
  Expected<bool> searchMergedBranch(const Commit &merge) {
    for (const std::string &tip : llvm::drop_begin(merge.parents)) {
      const auto fork = mergeBaseOf(plan.inputs.root, merge.parents.front(), tip);
      auto atTip = fork ? judge(tip) : Verdict::Unknown;
      auto atFork = atTip && *atTip == Verdict::Bad ? judge(*fork) : Verdict::Unknown;
      if (Error error = llvm::joinErrors(atTip.takeError(), atFork.takeError()))
        return error;
      if (*atFork != Verdict::Good)
        continue;
      auto branch = lineOfDescent(plan.inputs.root, *fork, tip);
      if (!branch)
        return branch.takeError();
      if (Error error = search(*fork, *branch))
        return error;
      return true;
    }
    return false;
  }

  Error conclude(const std::string &lastGood, const Commit &culprit) {
    if (Error error = measure(culprit.hash))
      return error;
    const KernelOnTarget after = subjectAt(culprit.hash).value_or(atBad);
    result.commit = culprit.hash;
    result.subject = culprit.subject;
    result.change = {Change::Status::Worse, after.kernel.id, after.target,
                     subjectAt(lastGood).value_or(atGood).side(), after.side()};
    result.steps = measured.size() - 2;
    Strings paths;
    llvm::copy_if(dependencies, std::back_inserter(paths),
                  [&](const std::string &path) { return llvm::is_contained(culprit.paths, path); });
    const std::string &from =
        result.skipped.empty() && culprit.parents.size() == 1 ? culprit.parents.front() : lastGood;
    auto diff = paths.empty() ? std::string() : diffOf(plan.inputs.root, from, culprit.hash, paths);
    if (!diff)
      return diff.takeError();
    result.diff = std::move(*diff);
    return Error::success();
  }

  const Context &context;
  const Plan plan;
  const Depth depth;
  std::string good;
  std::string bad;
  KernelOnTarget atGood;
  KernelOnTarget atBad;
  std::set<std::pair<std::string, Sought>> attempts;
  std::map<std::string, CommitKernels> measured;
  /// Of all the commits that have been measured.
  std::set<std::string> dependencies;
  Bisection result;
};

} // namespace

ExitStatus runBisect(const Context &context, const Invocation &invocation) {
  const CheckRequest &request = invocation.request;
  Selection selection = request.selection;
  selection.baseline = {};
  Plan plan = select(context, selection);
  const Report selected{.root = plan.inputs.root,
                        .problems = {plan.remarks.problems.begin(), plan.remarks.problems.end()},
                        .notices = plan.remarks.notices};
  printRemarks(selected, llvm::errs());
  if (plan.units.empty())
    return selected.problems.empty() ? complain(failure("no CUDA source is selected")) : Trouble;
  keepUnitsThatName(request.kernel, plan);

  Depth depth = request.depth;
  depth.readsSass = false;
  if (invocation.bisect.figure.value_or(Figure::Occupancy) != Figure::Occupancy)
    depth.estimating = Estimating::None; // Only the occupancy needs the launches that Clang finds.
  auto found = Bisector(context, std::move(plan), depth).run(invocation.bisect, request.kernel);
  if (pendingSignal() != 0) {
    logIfError(found.takeError(), "the search has ended");
    return Trouble;
  }
  if (!found)
    return complain(found.takeError());
  printRemarks({.notices = found->notices}, llvm::errs());
  const Output &output = invocation.output.main;
  const std::string text =
      output.format->name == "json" ? bisectionJson(*found) : bisectionText(*found);
  if (output.file.empty())
    llvm::outs() << text;
  else if (Error error = writeAtomically(output.file, text))
    return complain(std::move(error));
  return Clean;
}

} // namespace cuspill
