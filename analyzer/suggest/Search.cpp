#include "suggest/Search.h"

#include "gpu/Architecture.h"
#include "suggest/Candidates.h"
#include "suggest/Outcomes.h"
#include "suggest/Score.h"
#include "support/Log.h"
#include "support/Parallel.h"

namespace cuspill {
namespace {

/// A rewrite, and what it gives on the kernel's worst target.
struct Attempt {
  Rewrite rewrite;
  Outcome outcome;
  Score score;
  /// The rewrite's, with the promises that its figures call for.
  Effect effect = Effect::KeepsMeaning;
  /// How many of the source's other kernels lose something.
  unsigned harm = 0;
  bool isTrade = false;

  bool isFree() const { return effect == Effect::KeepsMeaning && !isTrade; }
};

class Search {
public:
  Search(const Kernel &kernel, llvm::ArrayRef<const Kernel *> neighbours, const TrialSource &source,
         Confirmer &confirmer, const SearchGoal &goal)
      : kernel(kernel), neighbours(neighbours), source(source), confirmer(confirmer), goal(goal) {}

  SearchResult run() {
    const TargetFacts *facts = findWorst();
    if (facts == nullptr)
      return {};
    // Each candidate is tried on the worst target first. Only those that help there are confirmed.
    const unsigned forScreening =
        std::max(1U, goal.budget - std::min(goal.budget / 3, mostShown * otherTargets()));
    std::vector<Rewrite> candidates = candidatesFor(kernel, *facts, neighbours, source, goal);
    dropUnproved(candidates);
    result.candidates = candidates.size();
    candidates.resize(std::min<size_t>(candidates.size(), forScreening - forScreening / 4));
    result.tried = candidates.size();
    screen(candidates);
    candidates = combinations();
    candidates.resize(std::min<size_t>(candidates.size(), forScreening - result.compiles));
    screen(candidates);
    confirmTheBest();
    return std::move(result);
  }

private:
  static constexpr unsigned mostShown = 5;

  unsigned otherTargets() const { return source.unit.jobs.size() - 1; }

  static const TargetFacts *find(const MeasuredKernels &measured, const Kernel &which) {
    const auto found = measured.find(which.id.signature);
    return found == measured.end() ? nullptr : &found->second;
  }

  /// A trial has no device link, so it is compared with figures that have none either.
  const TargetFacts *findWorst() {
    const TargetFacts *chosen = nullptr;
    for (const auto [job, measured] : llvm::enumerate(source.original)) {
      const auto facts =
          std::ranges::find(kernel.targets, source.unit.jobs[job].target, &TargetFacts::target);
      if (find(measured, kernel) == nullptr || facts == kernel.targets.end() || !facts->verdict())
        continue;
      TargetFacts own = *find(measured, kernel);
      own.measured->sass = facts->measured->sass;
      if (chosen == nullptr || scoreOf(kernel, own, goal) > start) {
        chosen = &*facts;
        worst = job;
        start = scoreOf(kernel, own, goal);
        before = std::move(own);
      }
    }
    return chosen;
  }

  void reject(const Rewrite &rewrite, std::string reason, const Outcome *outcome = nullptr) {
    vlog("'{0}' {1}", rewrite.fix.title, reason);
    result.others.push_back(
        {rewrite.fix.title,
         outcome ? *outcome : Outcome{kernel.id, before.target, sideOf({kernel, before})},
         outcome != nullptr, std::move(reason)});
  }

  void dropUnproved(std::vector<Rewrite> &candidates) {
    std::vector<Rewrite> kept;
    for (Rewrite &rewrite : candidates)
      if (confirmer.holdsHere(rewrite))
        kept.push_back(std::move(rewrite));
      else
        reject(rewrite, "would be wrong for another instantiation or target");
    candidates = std::move(kept);
  }

  void screen(llvm::ArrayRef<Rewrite> rewrites) {
    std::vector<std::optional<MeasuredKernels>> results(rewrites.size());
    Strings failures(rewrites.size());
    forEachInParallel(rewrites.size(), source.context.settings.jobs, [&](size_t at) {
      if (auto measured = source.measure(rewrites[at], worst, kernel.id.signature))
        results[at] = std::move(*measured);
      else
        failures[at] = llvm::toString(measured.takeError());
    });
    for (const auto [rewrite, measured, error] : llvm::zip(rewrites, results, failures))
      if (measured) {
        judge(rewrite, *measured);
      } else {
        result.failures.push_back(error);
        reject(rewrite, "does not compile: " + error);
      }
    result.compiles += rewrites.size();
    std::ranges::stable_sort(attempts, {}, [&](const Attempt &each) { return rankOf(each); });
  }

  void judge(const Rewrite &rewrite, const MeasuredKernels &measured) {
    Attempt attempt{rewrite};
    std::vector<std::pair<const Kernel *, Outcome>> outcomes;
    std::string objection;
    for (const Kernel *each : neighbours) {
      const TargetFacts *was = each == &kernel ? &before : find(source.original[worst], *each);
      const TargetFacts *is = find(measured, *each);
      if (was == nullptr)
        continue;
      if (is == nullptr) {
        reject(rewrite, formatted("would remove '{0}'", each->id.shortLabel()));
        return;
      }
      const Outcome &outcome =
          outcomes.emplace_back(each, outcomeOf({*each, *was}, {*each, *is})).second;
      if (objection.empty())
        objection = objectionTo({*each, *was}, {*each, *is});
      attempt.isTrade |= isWorse(outcome);
      if (each == &kernel)
        attempt.outcome = outcome;
      else
        attempt.harm += outcome.losses.empty() ? 0 : 1;
    }
    if (!objection.empty()) {
      reject(rewrite, objection, &attempt.outcome);
      return;
    }
    attempt.score = scoreOf(kernel, *find(measured, kernel), goal);
    attempt.score.cost.spillsInLoops =
        attempt.outcome.after.spillsInLoops.value_or(start.cost.spillsInLoops);
    Rewrite promised = rewrite;
    requireLaunchPromises(outcomes, kernel.id, promised);
    attempt.effect = promised.effect;
    attempts.push_back(std::move(attempt));
  }

  std::array<unsigned, 7> rankOf(const Attempt &attempt) const {
    const Score &score = attempt.score;
    return {score.failedLaunches,
            score.excessRegisters,
            score.cost.spillsInLoops,
            score.cost.memoryBytes(),
            attempt.harm,
            static_cast<unsigned>(attempt.outcome.losses.size()),
            start.wantsRegisters() ? score.cost.registers : 0};
  }

  /// Moving an array to local memory frees registers, but does not count as an improvement.
  bool helps(const Attempt &attempt) const {
    const Score &score = attempt.score;
    if (goal.maxRegisters == 0)
      return improves(start, score);
    return score.excessRegisters == 0 && score.cost.spill == 0 &&
           score.cost.memoryBytes() <= start.cost.memoryBytes();
  }

  bool missesGoal(const Outcome &outcome) const {
    const ResourceUsage &figures = outcome.after.figures;
    return goal.maxRegisters != 0 &&
           (figures.registers > goal.maxRegisters || outcome.after.spillAccesses != 0U);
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
  /// rewrite already solves the problem at no cost. With a register goal, each combination is also
  /// tried under a cap.
  std::vector<Rewrite> combinations() const {
    constexpr size_t mostParts = 4;
    const auto cures = [&](const Attempt &each) {
      return helps(each) && each.score.cost.memoryBytes() == 0 && each.isFree() &&
             (goal.maxRegisters != 0 || !start.wantsRegisters());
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
        if (!gains || each.effect > limit || parts.size() == mostParts ||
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

  /// Among alternatives, the best at each level of safety and cost is enough. A combination must
  /// beat the simpler rewrites.
  static bool makesNeedless(const Attempt &better, const Attempt &other) {
    const std::vector<Fix::Edit> &edits = other.rewrite.fix.edits;
    const bool contained = llvm::all_of(edits, [&](const Fix::Edit &edit) {
      return llvm::is_contained(better.rewrite.fix.edits, edit);
    });
    return better.effect <= other.effect && (!better.isTrade || other.isTrade) &&
           (isAlternative(better.rewrite, other.rewrite) ||
            other.rewrite.kind == Rewrite::Kind::Combination || (contained && !edits.empty()));
  }

  /// The best attempt that is safe and costs nothing is confirmed first, so that no limit drops it.
  void confirmTheBest() {
    constexpr unsigned mostRefused = 4;
    std::vector<const Attempt *> order;
    for (const Attempt &attempt : attempts)
      order.push_back(&attempt);
    for (const bool free : {false, true})
      if (const auto best =
              llvm::find_if(order,
                            [&](const Attempt *each) {
                              return helps(*each) &&
                                     (free ? each->isFree() : each->effect == Effect::KeepsMeaning);
                            });
          best != order.end())
        std::rotate(order.begin(), best, best + 1);

    std::map<const Attempt *, Suggestion> confirmed;
    unsigned refused = 0;
    for (const Attempt *attempt : order) {
      const auto isBetter = [&](const Attempt *other) {
        return other < attempt && makesNeedless(*other, *attempt);
      };
      const bool spent = confirmed.size() == mostShown || refused == mostRefused ||
                         (!confirmed.empty() && result.compiles + otherTargets() > goal.budget);
      if (!helps(*attempt)) {
        reject(attempt->rewrite,
               goal.maxRegisters == 0 ? "gains too little" : "does not reach the goal",
               &attempt->outcome);
      } else if (spent || interrupted() ||
                 llvm::any_of(llvm::make_first_range(confirmed), isBetter)) {
        reject(attempt->rewrite, "was not confirmed, since others come first", &attempt->outcome);
      } else if (auto suggestion = confirm(*attempt)) {
        confirmed.emplace(attempt, std::move(*suggestion));
      } else {
        ++refused;
        reject(attempt->rewrite, llvm::toString(suggestion.takeError()), &attempt->outcome);
      }
    }
    std::ranges::move(llvm::make_second_range(confirmed), std::back_inserter(result.suggestions));
    std::ranges::stable_sort(result.suggestions, {},
                             [](const Suggestion &each) { return each.rewrite.effect; });
  }

  Expected<Suggestion> confirm(const Attempt &attempt) {
    result.compiles += otherTargets();
    auto suggestion = confirmer.confirm(attempt.rewrite, kernel.id, before.target);
    if (!suggestion)
      return suggestion;
    for (const Outcome &outcome : suggestion->outcomes)
      if (missesGoal(outcome))
        return failure("does not reach the goal on {0}", outcome.target.label());
    return suggestion;
  }

  const Kernel &kernel;
  llvm::ArrayRef<const Kernel *> neighbours;
  const TrialSource &source;
  Confirmer &confirmer;
  const SearchGoal &goal;
  /// The job of the worst target, and the kernel there with no change.
  size_t worst = 0;
  TargetFacts before;
  Score start;
  /// The attempts that compile and meet no objection, the best first.
  std::vector<Attempt> attempts;
  SearchResult result;
};

} // namespace

SearchResult search(const Kernel &kernel, llvm::ArrayRef<const Kernel *> neighbours,
                    const TrialSource &source, Confirmer &confirmer, const SearchGoal &goal) {
  return Search(kernel, neighbours, source, confirmer, goal).run();
}

} // namespace cuspill
