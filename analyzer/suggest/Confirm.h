// Turns a candidate into a suggestion, by trying it in every compile that reads the text that it
// edits. Start at Confirmer::confirm().
#pragma once

#include "model/Readings.h"
#include "model/Results.h"
#include "model/Suggestion.h"
#include "suggest/Affected.h"
#include "suggest/Trial.h"

namespace cuspill {

class Confirmer {
public:
  /// The arguments must outlive it.
  Confirmer(const Plan &plan, const TrialSource &source, const SearchGoal &goal)
      : plan(plan), source(source), goal(goal) {}

  /// Whether the rewrite's premises hold in the source's own compile. It adds the promises that
  /// they need there.
  bool holdsHere(Rewrite &rewrite);

  /// The error says why the change is ruled out, in words that follow its title. The suggestion's
  /// first outcome is the kernel's on that target.
  Expected<Suggestion> confirm(Rewrite rewrite, const KernelId &kernel, const Target &target);

private:
  /// The compiles that read some files, and what they give with no change.
  struct Before {
    AffectedCompiles affected;
    Results results;
  };
  const Before &beforeOf(const std::set<std::string> &files);
  /// Null if Clang cannot parse the job.
  const Readings *readingsOf(const Job &job);
  /// Adds the sources that Clang cannot read in full to `unchecked`.
  Error expectPremises(const Before &before, Rewrite &rewrite, std::set<std::string> &unchecked);

  const Plan &plan;
  const TrialSource &source;
  const SearchGoal &goal;
  std::map<std::set<std::string>, Before> befores;
  std::map<std::string, std::optional<Readings>> readings;
};

} // namespace cuspill
