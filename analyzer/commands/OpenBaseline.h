// Opens the file or the revision that a plan compares with, and turns it into a Reference.
#pragma once

#include "baseline/BaselineIndex.h"
#include "baseline/Reference.h"
#include "engine/Depth.h"
#include "engine/Plan.h"
#include "model/Results.h"

#include <variant>

namespace cuspill {

class BaselineSource {
public:
  struct Revision {
    std::string name;
    Snapshot snapshot;
  };
  /// Nothing, a file, or a revision. A merge has one revision for each parent.
  using Contents = std::variant<std::monostate, BaselineIndex, std::vector<Revision>>;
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

/// The recorded sources that the plan's tree lacks, unless a sparse checkout merely leaves them
/// out.
std::set<std::string> deletedSourcesOf(const Baseline &records, const Plan &plan);

} // namespace cuspill
