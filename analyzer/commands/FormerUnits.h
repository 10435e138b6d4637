// Plans and measures sources as a revision had them: with today's compile commands, but with the
// revision's configuration and options files. Start at FormerUnits::measure().
#pragma once

#include "engine/Depth.h"
#include "engine/Plan.h"
#include "model/Results.h"
#include "project/Planner.h"

namespace cuspill {

/// A source of the revision, and today's unit whose command serves for it.
struct FormerUnit {
  Unit model;
  std::string source;
};

class FormerUnits {
public:
  /// All three must outlive it.
  FormerUnits(const Context &context, const Plan &plan, const Snapshot &revision);

  /// Nothing if the unit's source is new.
  std::optional<FormerUnit> formerSelfOf(const Unit &unit);
  /// For any source of the revision. One that today's build lacks takes a neighbour's command.
  /// Nothing if it is excluded.
  std::optional<FormerUnit> unitFor(const std::string &source);
  /// Whether the revision compiles the same file with the same command.
  bool hasSameCommand(const Unit &unit);
  /// The absolute paths that may differ between the revision and the work tree.
  const Strings &differences();
  /// The relative paths that the revision tracks and today's tree lacks.
  const Strings &deleted();

  /// Its problems say what follows "it" for each source that cannot be measured.
  Results measure(llvm::ArrayRef<FormerUnit> units, const Depth &depth);

  /// It plans units with real paths and today's flags.
  Planner today;

private:
  enum class Flags : uint8_t { Former, Todays };

  Expected<Unit> planned(const FormerUnit &former, Flags flags);
  std::shared_ptr<const Config> configFor(const FormerUnit &former, Flags flags,
                                          std::vector<Arch> archs);
  Results measure(llvm::ArrayRef<FormerUnit> formers, Flags flags, const Depth &depth);
  std::vector<Unit> linkCandidates(const Plan &past, Flags flags, UnitFilter wanted);
  std::optional<std::string> predecessorOf(const Unit &unit);
  std::optional<std::string> formerPlaceOf(const std::string &path);

  const Context &context;
  const Plan &plan;
  const Snapshot &revision;
  Planner then;
  std::optional<Strings> differing;
  std::optional<Strings> gone;
  std::map<std::tuple<const Config *, const Config *, std::vector<Arch>>,
           std::shared_ptr<const Config>>
      configs;
};

} // namespace cuspill
