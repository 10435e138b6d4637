// Opens the file or the revision that a plan compares with, and turns it into a Reference.
#pragma once

#include "baseline/Reference.h"
#include "engine/Depth.h"
#include "engine/Plan.h"
#include "model/Results.h"

#include <variant>

namespace cuspill {

class BaselineSource {
public:
  /// Nothing, a file's records, or a revision that is checked out.
  using Contents = std::variant<std::monostate, Baseline, Snapshot>;
  explicit BaselineSource(Contents contents = {}) : contents(std::move(contents)) {}

  /// The old side for these results. A revision is compiled now.
  Reference referenceFor(const Context &context, const Plan &plan, const Depth &depth,
                         const Results &results) const;

private:
  Contents contents;
};

struct PlanWithBaseline {
  Plan plan;
  BaselineSource baseline;
};

/// If the baseline cannot be opened, the plan comes back with that problem and with no units, so
/// that the user does not wait for compiles first.
PlanWithBaseline openBaseline(Plan plan);

} // namespace cuspill
