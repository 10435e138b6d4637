// Writes another launch bound or register cap where a kernel gets its own: in its attribute, or in
// the author's template argument. Start at BoundsEditor::to().
#pragma once

#include "suggest/Trial.h"

namespace cuspill {

class BoundsEditor {
public:
  /// The arguments must outlive it.
  BoundsEditor(const Kernel &kernel, const TargetFacts &facts, const TrialSource &source)
      : kernel(kernel), bounds(facts.bounds), source(source),
        places(facts.estimate ? facts.estimate->profile.rewrites : Rewrites{}) {}

  /// Returns nothing if that cannot be written, or is what is written already. Bounds that are all
  /// zero remove the attribute.
  std::optional<Rewrite> to(const LaunchBounds &wanted) const;
  /// Adds launch bounds to a template that has none, for this instantiation alone.
  std::optional<Rewrite> forThisInstance(const LaunchBounds &wanted) const;

private:
  std::optional<Rewrite> inArgument(const LaunchBounds &wanted) const;
  std::optional<Rewrite> inAttribute(const LaunchBounds &wanted) const;
  std::optional<Rewrite> checked(std::string title, Fix::Edit edit) const;

  const Kernel &kernel;
  const LaunchBounds &bounds;
  const TrialSource &source;
  Rewrites places;
};

} // namespace cuspill
