// Tests a check on one annotated snippet, in which ^ marks each place where a finding is expected.
// Start at analysed().
#pragma once

#include "model/Report.h"
#include "tests/support/Sandbox.h"

namespace cuspill::test {

struct Snippet {
  Report report;
  std::vector<Location> markers;

  /// "check at marker 1" for each finding, or its line and column where it is at no marker.
  Strings findings(StringRef check = "") const;
  /// The only finding of the check.
  const Finding &finding(StringRef check) const;
  /// Its notes, each after its place.
  Strings notes(StringRef check) const;
  const TargetFacts &facts(StringRef kernel = "k") const;
  std::string placeOf(const Location &location) const;
};

/// Analyses the source for sm_90 unless the arguments of `cuspill check` say otherwise. A problem
/// fails the test.
Snippet analysed(StringRef source, StringRef arguments = "", StringRef config = "");

/// A device function `churn<N>(data, rounds)` that keeps N floats live, as the first line of a
/// source.
std::string withChurn(StringRef rest);

} // namespace cuspill::test
