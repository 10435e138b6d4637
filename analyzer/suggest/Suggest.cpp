#include "suggest/Suggest.h"

#include "model/KernelPattern.h"
#include "suggest/BoundsEditor.h"
#include "suggest/Score.h"
#include "suggest/Search.h"
#include "suggest/Sweep.h"
#include "support/Log.h"

namespace cuspill {

namespace {

Score worstScore(const Kernel &kernel, const SearchGoal &goal) {
  Score worst;
  for (const TargetFacts &facts : kernel.targets)
    if (facts.verdict() != nullptr)
      worst = std::max(worst, scoreOf(kernel, facts, goal));
  return worst;
}

class Suggester {
public:
  Suggester(const Context &context, const Plan &plan, const Results &results,
            llvm::ArrayRef<Finding> findings, const SearchRequest &request)
      : context(context), plan(plan), results(results), goal(request.goal),
        pattern(request.pattern), anyFinding(!findings.empty()), required(request.required),
        suggestions{.remarks = Remarks(results.root)} {
    for (const Finding &finding : findings)
      if (!finding.known || request.includeKnown)
        withFindings.insert(finding.kernels.front());
  }

  Suggestions run() {
    const auto definitions = worstOfEachDefinition();
    if (definitions.empty() && !results.kernels.empty())
      explainIdleness();
    size_t done = 0;
    for (const Kernel *kernel : llvm::make_second_range(definitions)) {
      searchFor(*kernel);
      context.progress.update(++done, definitions.size(),
                              "tried changes to " + kernel->id.shortLabel());
    }
    context.progress.clear();
    return std::move(suggestions);
  }

private:
  bool isWanted(const Kernel &kernel) const {
    const Strings &headers = plan.unitOf(kernel.id).headers;
    const bool elsewhere = !headers.empty() && llvm::none_of(headers, [&](StringRef header) {
      return isWithin(kernel.location.file, header);
    });
    const Score score = worstScore(kernel, goal);
    if (score.cost.registers == 0 || kernel.location.library ||
        (pattern.empty() ? elsewhere : !matchesKernel(pattern, kernel)))
      return false;
    if (goal.maxRegisters != 0)
      return score.excessRegisters > 0 ||
             llvm::any_of(kernel.targets, [](auto &facts) { return facts.spillBytes() > 0; });
    return !pattern.empty() || withFindings.contains(kernel.id);
  }

  std::map<Location, const Kernel *> worstOfEachDefinition() const {
    std::map<Location, const Kernel *> definitions;
    for (const Kernel &kernel : results.kernels)
      if (isWanted(kernel))
        if (auto &worst = definitions[kernel.location];
            worst == nullptr || worstScore(kernel, goal) > worstScore(*worst, goal))
          worst = &kernel;
    return definitions;
  }

  void explainIdleness() {
    if (goal.maxRegisters != 0)
      suggestions.remarks.addNotice(formatted(
          "every kernel is within {0} registers already, with no spill", goal.maxRegisters));
    else if (pattern.empty() && !anyFinding)
      suggestions.remarks.addNotice(
          "no kernel has a finding; name one with --kernel, or a goal with --max-registers");
  }

  void searchFor(const Kernel &kernel) {
    const PhaseTimer timer("searching for changes to " + kernel.id.shortLabel());
    const Unit &unit = plan.unitOf(kernel.id);
    auto source = TrialSource::read(context, unit);
    if (!source) {
      cannotTry(kernel, llvm::toString(source.takeError()));
      return;
    }
    Confirmer confirmer(plan, *source, goal);
    if (goal.sweeping != SearchGoal::Sweeping::None) {
      sweepOver(kernel, *source, confirmer);
      return;
    }
    std::vector<const Kernel *> neighbours;
    for (const Kernel &other : results.kernels)
      if (unit.builds(other.id))
        neighbours.push_back(&other);
    SearchResult result = search(kernel, neighbours, *source, confirmer, goal);
    suggestions.failedTrials += result.failures.size();
    if (result.suggestions.empty())
      explainFailure(kernel, result);
    std::ranges::move(result.suggestions, std::back_inserter(suggestions.confirmed));
    std::ranges::move(result.others, std::back_inserter(suggestions.tried));
  }

  void sweepOver(const Kernel &kernel, const TrialSource &source, Confirmer &confirmer) {
    std::set<std::string> confirmed;
    for (const TargetFacts &facts : kernel.targets) {
      if (facts.verdict() == nullptr)
        continue;
      if (!facts.measured->budgets.empty()) {
        suggestions.remarks.addNotice(formatted(
            "'{0}' is not swept on {1}, since setmaxnreg needs its bound; without --sweep, other "
            "counts for setmaxnreg are tried",
            kernel.id.shortLabel(), facts.target.label()));
        continue;
      }
      auto found = sweep(kernel, facts, source);
      if (!found) {
        cannotTry(kernel, llvm::toString(found.takeError()));
        continue;
      }
      for (const SweepPoint &point : found->points)
        if (goal.sweeping == SearchGoal::Sweeping::Confirm && point.unbeaten && !point.current &&
            !point.patch.empty() && confirmed.insert(point.patch).second)
          confirm(*BoundsEditor(kernel, facts, source).to(point.bounds), kernel, facts, confirmer);
      suggestions.sweeps.push_back(std::move(*found));
    }
  }

  void confirm(const Rewrite &rewrite, const Kernel &kernel, const TargetFacts &facts,
               Confirmer &confirmer) {
    if (auto suggestion = confirmer.confirm(rewrite, kernel.id, facts.target))
      suggestions.confirmed.push_back(std::move(*suggestion));
    else
      suggestions.remarks.addNotice(
          formatted("'{0}' {1}", rewrite.fix.title, llvm::toString(suggestion.takeError())));
  }

  void cannotTry(const Kernel &kernel, const std::string &reason) {
    suggestions.remarks.addProblem(kernel.id.source, Problem::Step::Measure,
                                   "cannot be tried with changes: " + reason);
  }

  /// A trial that did not compile says nothing of whether its change would help.
  void explainFailure(const Kernel &kernel, const SearchResult &result) {
    const std::string name = kernel.id.shortLabel();
    const std::string helps =
        goal.maxRegisters == 0
            ? formatted("helps '{0}'", name)
            : formatted("brings '{0}' to {1} registers without a spill", name, goal.maxRegisters);
    Remarks &remarks = suggestions.remarks;
    if (result.candidates == 0 && !result.others.empty())
      remarks.addNotice("no change that is right everywhere " + helps);
    else if (result.candidates == 0)
      remarks.addNotice("no known kind of change " + helps);
    else if (result.failures.empty())
      remarks.addNotice(
          formatted("no change {0}: cuspill tried {1} of {2}, in {3}{4}", helps, result.tried,
                    counted(result.candidates, "candidate"), counted(result.compiles, "compile"),
                    result.tried < result.candidates ? "; --budget allows more" : ""));
    else if (required && result.failures.size() == result.compiles)
      cannotTry(kernel, formatted("every trial compile for '{0}' failed; the first: {1}", name,
                                  result.failures.front()));
    else
      remarks.addNotice(formatted("cannot tell whether a change {0}: {1} of {2} failed, and the "
                                  "others found none; the first failure: {3}",
                                  helps, result.failures.size(),
                                  counted(result.compiles, "trial compile"),
                                  result.failures.front()));
  }

  const Context &context;
  const Plan &plan;
  const Results &results;
  const SearchGoal &goal;
  StringRef pattern;
  bool anyFinding;
  bool required;
  std::set<KernelId> withFindings;
  Suggestions suggestions;
};

} // namespace

Suggestions suggestChanges(const Context &context, const Plan &plan, const Results &results,
                           llvm::ArrayRef<Finding> findings, const SearchRequest &request) {
  return Suggester(context, plan, results, findings, request).run();
}

} // namespace cuspill
