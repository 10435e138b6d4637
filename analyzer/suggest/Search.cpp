#include "suggest/Search.h"

#include "gpu/LaunchLimits.h"
#include "gpu/Occupancy.h"
#include "suggest/Candidates.h"
#include "suggest/Patch.h"
#include "support/Log.h"
#include "support/Parallel.h"

#include <llvm/Support/MathExtras.h>

namespace cuspill {
namespace {

Outcome::Side sideOf(const Kernel &kernel, const TargetFacts &facts) {
  return {*facts.measured, lowestOccupancy(kernel, facts), largestBlock(facts, *facts.measured)};
}

Outcome outcomeOf(const Kernel &kernel, const TargetFacts &before, const TargetFacts &after) {
  Outcome outcome{kernel.id, before.target, sideOf(kernel, before), sideOf(kernel, after)};
  const auto note = [&](bool worse, StringRef what, unsigned was, unsigned is, StringRef unit) {
    if (worse)
      outcome.losses.push_back(formatted("{0} {1} → {2}{3}", what, was, is, unit));
  };
  const Outcome::Side &was = outcome.before;
  const Outcome::Side &is = outcome.after;
  note(after.spillBytes() > before.spillBytes(), "spills", before.spillBytes(), after.spillBytes(),
       " bytes");
  note(is.figures.stackBytes > was.figures.stackBytes, "stack", was.figures.stackBytes,
       is.figures.stackBytes, " bytes");
  note(is.figures.sharedBytes > was.figures.sharedBytes, "shared memory", was.figures.sharedBytes,
       is.figures.sharedBytes, " bytes");
  if (was.occupancy && is.occupancy)
    note(is.occupancy->percent < was.occupancy->percent, "occupancy", was.occupancy->percent,
         is.occupancy->percent, "%");
  else
    note(llvm::alignTo(is.figures.registers, registerStep) >
             std::max<unsigned>(llvm::alignTo(was.figures.registers, registerStep), 32),
         "registers", was.figures.registers, is.figures.registers, "");
  note(is.largestBlock < was.largestBlock, "largest block", was.largestBlock, is.largestBlock,
       " threads");
  return outcome;
}

/// A rewrite, and its results for each job that it was compiled for.
struct Attempt {
  Rewrite rewrite;
  std::map<size_t, MeasuredKernels> results;
  /// The kernel's score on its worst target.
  Score score;
  /// How many of the source's other kernels get worse on that target.
  unsigned harm = 0;
  bool failed = false;
};

class Search {
public:
  Search(const Kernel &kernel, llvm::ArrayRef<const Kernel *> neighbours, const TrialSource &source,
         const SearchGoal &goal, unsigned threads)
      : kernel(kernel), neighbours(neighbours), source(source), goal(goal), threads(threads) {}

  SearchResult run() {
    const TargetFacts *facts = findWorst();
    if (facts == nullptr)
      return {};
    // Each candidate is tried on the worst target first. Only those that help there are compiled
    // for the other targets.
    const unsigned others = source.jobs.size() - 1;
    const unsigned forScreening =
        std::max(1U, goal.budget - std::min(goal.budget / 3, mostShown * others));
    std::vector<Rewrite> candidates = candidatesFor(kernel, *facts, source, goal);
    result.candidates = candidates.size();
    candidates.resize(std::min<size_t>(candidates.size(), forScreening - forScreening / 4));
    result.tried = candidates.size();
    screen(candidates);
    candidates = combinations();
    candidates.resize(std::min<size_t>(candidates.size(), forScreening - result.compiles));
    screen(candidates);

    for (Attempt &attempt : shortlist()) {
      if (result.compiles + others > goal.budget && !result.suggestions.empty())
        break;
      std::vector<std::pair<Attempt *, size_t>> steps;
      for (size_t job = 0; job < source.jobs.size(); ++job)
        if (job != worst)
          steps.emplace_back(&attempt, job);
      compile(steps);
      if (!attempt.failed && reachesGoalEverywhere(attempt))
        result.suggestions.push_back(suggestionOf(attempt));
    }
    std::ranges::stable_sort(result.suggestions, {},
                             [](const Suggestion &each) { return each.rewrite.effect; });
    return std::move(result);
  }

private:
  static constexpr unsigned mostShown = 5;

  static const TargetFacts *find(const MeasuredKernels &measured, const Kernel &which) {
    const auto found = measured.find(which.id.signature);
    return found == measured.end() ? nullptr : &found->second;
  }

  const TargetFacts *findWorst() {
    const TargetFacts *chosen = nullptr;
    for (const auto [job, measured] : llvm::enumerate(source.original)) {
      const TargetFacts *own = find(measured, kernel);
      const auto facts =
          std::ranges::find(kernel.targets, source.jobs[job].target, &TargetFacts::target);
      if (own != nullptr && facts != kernel.targets.end() && facts->verdict() &&
          (chosen == nullptr || scoreOf(kernel, *own, goal) > start)) {
        chosen = &*facts;
        worst = job;
        start = scoreOf(kernel, *own, goal);
      }
    }
    return chosen;
  }

  /// A kernel that is gone, or a launch that can no longer start, rules the change out.
  bool isSound(const MeasuredKernels &after, size_t job) const {
    return llvm::all_of(neighbours, [&](const Kernel *each) {
      const TargetFacts *was = find(source.original[job], *each);
      const TargetFacts *is = find(after, *each);
      return was == nullptr ||
             (is != nullptr && llvm::all_of(each->launches, [&](const KernelLaunch &launch) {
                return resourcesAllow(launch, *is, *is->measured) ||
                       !resourcesAllow(launch, *was, *was->measured);
              }));
    });
  }

  void compile(llvm::ArrayRef<std::pair<Attempt *, size_t>> steps) {
    std::vector<std::optional<MeasuredKernels>> results(steps.size());
    Strings failures(steps.size());
    forEachInParallel(steps.size(), threads, [&](size_t at) {
      const auto [attempt, job] = steps[at];
      if (auto measured = source.measure(attempt->rewrite, job))
        results[at] = std::move(*measured);
      else
        failures[at] = llvm::toString(measured.takeError());
      vlog("trial '{0}' on {1}: {2}", attempt->rewrite.fix.title, source.jobs[job].target.label(),
           results[at] ? "compiled" : failures[at]);
    });
    llvm::erase(failures, "");
    llvm::append_range(result.failures, failures);
    for (auto [step, measured] : llvm::zip(steps, results)) {
      step.first->failed |= !measured || !isSound(*measured, step.second);
      step.first->results[step.second] = std::move(measured).value_or(MeasuredKernels());
    }
    result.compiles += steps.size();
  }

  void screen(llvm::ArrayRef<Rewrite> rewrites) {
    std::vector<Attempt> batch(rewrites.size());
    std::vector<std::pair<Attempt *, size_t>> steps;
    for (auto [attempt, rewrite] : llvm::zip(batch, rewrites)) {
      attempt.rewrite = rewrite;
      steps.emplace_back(&attempt, worst);
    }
    compile(steps);
    for (Attempt &attempt : batch) {
      if (attempt.failed)
        continue;
      const TargetFacts &after = *find(attempt.results[worst], kernel);
      attempt.score = scoreOf(kernel, after, goal);
      attempt.harm = sideEffectsOf(attempt).size();
      needPromiseForBlocks(attempt.rewrite, *find(source.original[worst], kernel), after);
      attempts.push_back(std::move(attempt));
    }
    std::ranges::stable_sort(attempts, {}, [&](const Attempt &each) { return rankOf(each); });
  }

  /// If no launch is known, any block size that could start before may be in use, so lowering the
  /// largest one needs a promise.
  void needPromiseForBlocks(Rewrite &rewrite, const TargetFacts &before,
                            const TargetFacts &after) const {
    const unsigned most = largestBlock(after, *after.measured);
    if (llvm::any_of(kernel.launches, std::mem_fn(&KernelLaunch::threads)) ||
        most >= largestBlock(before, *before.measured) ||
        std::ranges::count(rewrite.promises, Promise::Kind::BlockSize, &Promise::kind) > 0)
      return;
    rewrite.promises.push_back(Promise::blockSize(most));
    if (rewrite.effect == Effect::ChangesNumerics)
      rewrite.promises.push_back(Promise::rounding());
    rewrite.effect = Effect::NeedsPromise;
  }

  bool wantsRegisters() const { return start.failedLaunches == 0 && start.cost.memoryBytes() == 0; }

  std::array<unsigned, 6> rankOf(const Attempt &attempt) const {
    const Score &score = attempt.score;
    const Outcome own = outcomeOf(kernel, *find(source.original[worst], kernel),
                                  *find(attempt.results.at(worst), kernel));
    return {score.failedLaunches,
            score.excessRegisters,
            score.cost.memoryBytes(),
            attempt.harm,
            static_cast<unsigned>(own.losses.size()),
            wantsRegisters() ? score.cost.registers : 0};
  }

  bool improves(const Score &before, const Score &after) const {
    if (after.failedLaunches != before.failedLaunches)
      return after.failedLaunches < before.failedLaunches;
    if (before.cost.memoryBytes() > 0) // by a tenth, or it is the allocator's noise
      return 10 * after.cost.memoryBytes() <= 9 * before.cost.memoryBytes();
    return wantsRegisters() && after.cost.memoryBytes() == 0 &&
           llvm::alignTo(after.cost.registers, registerStep) <
               llvm::alignTo(before.cost.registers, registerStep);
  }

  bool reachesGoal(const TargetFacts &facts) const {
    return facts.measured->registers <= goal.maxRegisters && facts.spillBytes() == 0;
  }

  /// Moving an array to local memory frees registers, but does not count as an improvement.
  bool helps(const Attempt &attempt) const {
    if (goal.maxRegisters == 0)
      return improves(start, attempt.score);
    return reachesGoal(*find(attempt.results.at(worst), kernel)) &&
           attempt.score.cost.memoryBytes() <= start.cost.memoryBytes();
  }

  bool reachesGoalEverywhere(const Attempt &attempt) const {
    return goal.maxRegisters == 0 || llvm::all_of(llvm::make_second_range(attempt.results),
                                                  [&](const MeasuredKernels &measured) {
                                                    return find(measured, kernel) == nullptr ||
                                                           reachesGoal(*find(measured, kernel));
                                                  });
  }

  /// Moving bytes between spill slots and variables gains nothing, so the two count as one sum.
  bool gainsAnything(const Score &score) const {
    const auto key = [](const Score &s) {
      return std::array{s.failedLaunches, s.excessRegisters, s.cost.memoryBytes(),
                        s.cost.registers};
    };
    return key(score) < key(start);
  }

  /// Combines the best two, three and four of the rewrites that gain anything, unless one safe
  /// rewrite already solves the problem. With a register goal, each combination is also tried under
  /// a cap.
  std::vector<Rewrite> combinations() const {
    constexpr size_t mostParts = 4;
    const auto cures = [&](const Attempt &each) {
      return helps(each) && each.score.cost.memoryBytes() == 0 &&
             each.rewrite.effect == Effect::KeepsMeaning &&
             (goal.maxRegisters != 0 || !wantsRegisters());
    };
    std::vector<Rewrite> found;
    if (llvm::any_of(attempts, cures))
      return found;
    const auto cap = llvm::find_if(attempts, [&](const Attempt &each) {
      return each.rewrite.kind == Rewrite::Kind::Cap && each.score.excessRegisters == 0 &&
             each.score.failedLaunches == 0 && (goal.maxRegisters != 0 || start.failedLaunches > 0);
    });
    for (const Effect limit : {Effect::KeepsMeaning, Effect::NeedsPromise}) {
      std::vector<Rewrite> parts;
      if (cap != attempts.end())
        parts.push_back(cap->rewrite);
      for (const Attempt &each : attempts) {
        const bool gains =
            gainsAnything(each.score) && each.score.cost.memoryBytes() <= start.cost.memoryBytes();
        if (!gains || each.rewrite.effect > limit || parts.size() == mostParts ||
            llvm::any_of(parts,
                         [&](const Rewrite &part) { return isAlternative(part, each.rewrite); }))
          continue;
        parts.push_back(each.rewrite);
        if (!source.accepts(combined(parts)))
          parts.pop_back();
        else if (parts.size() > 1 && !llvm::is_contained(found, combined(parts)))
          found.push_back(combined(parts));
      }
    }
    return found;
  }

  static bool isAlternative(const Rewrite &a, const Rewrite &b) {
    const auto familyOf = [](const Rewrite &rewrite) {
      return rewrite.kind == Rewrite::Kind::NoUnroll ? Rewrite::Kind::UnrollLess : rewrite.kind;
    };
    return familyOf(a) == familyOf(b) && a.about == b.about && a.kind != Rewrite::Kind::Combination;
  }

  /// Among alternatives, keeps the best at each level of safety. A combination is kept only if it
  /// beats the simpler rewrites.
  std::vector<Attempt> shortlist() {
    std::vector<Attempt> kept;
    for (Attempt &attempt : attempts) {
      const auto makesNeedless = [&](const Attempt &better) {
        const bool contained = llvm::all_of(attempt.rewrite.fix.edits, [&](auto &edit) {
          return llvm::is_contained(better.rewrite.fix.edits, edit);
        });
        return better.rewrite.effect <= attempt.rewrite.effect &&
               (isAlternative(better.rewrite, attempt.rewrite) ||
                attempt.rewrite.kind == Rewrite::Kind::Combination ||
                (contained && !attempt.rewrite.fix.edits.empty()));
      };
      if (helps(attempt) && llvm::none_of(kept, makesNeedless))
        kept.push_back(std::move(attempt));
    }
    // Move the best meaning-preserving rewrite to the front, so that truncating the list keeps it.
    const auto safe = llvm::find_if(
        kept, [](const Attempt &each) { return each.rewrite.effect == Effect::KeepsMeaning; });
    if (safe != kept.end())
      std::rotate(kept.begin(), safe, safe + 1);
    kept.resize(std::min<size_t>(kept.size(), mostShown));
    return kept;
  }

  std::vector<Outcome> sideEffectsOf(const Attempt &attempt) const {
    std::vector<Outcome> worse;
    for (const Kernel *other : neighbours)
      for (const auto &[job, measured] : attempt.results)
        if (const TargetFacts *before = find(source.original[job], *other);
            before != nullptr && other != &kernel)
          if (Outcome outcome = outcomeOf(*other, *before, *find(measured, *other));
              !outcome.losses.empty())
            worse.push_back(std::move(outcome));
    return worse;
  }

  Suggestion suggestionOf(const Attempt &attempt) const {
    Suggestion suggestion{attempt.rewrite, {kernel.id}, kernel.location};
    suggestion.rewrite.fix = withLineEnds(attempt.rewrite.fix, source.texts);
    suggestion.patch = unifiedDiff(source.texts, suggestion.rewrite.fix.edits);
    suggestion.sideEffects = sideEffectsOf(attempt);
    for (const Fix::Edit &edit : attempt.rewrite.fix.edits)
      suggestion.digests[edit.location.file] = digest({source.texts.at(edit.location.file)});
    for (const auto &[job, measured] : attempt.results)
      for (const Kernel *each : neighbours) {
        const TargetFacts *before = find(source.original[job], *each);
        const TargetFacts *after = find(measured, *each);
        if (before != nullptr && each == &kernel) {
          suggestion.outcomes.insert(job == worst ? suggestion.outcomes.begin()
                                                  : suggestion.outcomes.end(),
                                     outcomeOf(kernel, *before, *after));
          needPromiseForBlocks(suggestion.rewrite, *before, *after);
        } else if (before != nullptr &&
                   improves(scoreOf(*each, *before, goal), scoreOf(*each, *after, goal)) &&
                   !llvm::is_contained(suggestion.kernels, each->id)) {
          suggestion.kernels.push_back(each->id);
        }
      }
    return suggestion;
  }

  const Kernel &kernel;
  llvm::ArrayRef<const Kernel *> neighbours;
  const TrialSource &source;
  const SearchGoal &goal;
  unsigned threads;
  size_t worst = 0;
  Score start;
  /// The attempts that compile and are sound, the best first.
  std::vector<Attempt> attempts;
  SearchResult result;
};

} // namespace

Score scoreOf(const Kernel &kernel, const TargetFacts &facts, const SearchGoal &goal) {
  const Measurement &measured = *facts.measured;
  Cost cost = costOf(facts);
  cost.spillsInLoops = 0; // The SASS of a trial is not read, so it could not be compared.
  return {static_cast<unsigned>(llvm::count_if(kernel.launches,
                                               [&](const KernelLaunch &launch) {
                                                 return !resourcesAllow(launch, facts, measured);
                                               })),
          goal.maxRegisters == 0
              ? 0
              : measured.registers - std::min(measured.registers, goal.maxRegisters),
          cost};
}

SearchResult search(const Kernel &kernel, llvm::ArrayRef<const Kernel *> neighbours,
                    const TrialSource &source, const SearchGoal &goal, unsigned threads) {
  return Search(kernel, neighbours, source, goal, threads).run();
}

} // namespace cuspill
