#include "commands/KernelHistory.h"

#include "baseline/Identity.h"
#include "baseline/Records.h"
#include "commands/FormerUnits.h"
#include "gpu/Occupancy.h"
#include "support/FileKinds.h"
#include "support/Log.h"
#include "vcs/GitMirror.h"

#include <deque>

namespace cuspill {

namespace {

/// The records of the kernels that are measured on one target.
struct Records {
  Records(llvm::ArrayRef<Kernel> all, const Target &target) {
    for (const Kernel &kernel : all) {
      const UnitRecord &unit =
          units.emplace_back(kernel.id.source, kernel.flags, std::vector{recordOf(kernel)});
      const KernelRecord &record = unit.kernels.front();
      if (const auto found = std::ranges::find(record.targets, target, &TargetRecord::target);
          found != record.targets.end()) {
        refs.push_back({&unit, &record, &*found});
        kernels.push_back(&kernel);
      }
    }
  }

  std::deque<UnitRecord> units;
  std::vector<RecordRef> refs;
  std::vector<const Kernel *> kernels;
};

void addSourcesThatLostKernels(const Plan &plan, const Snapshot &revision, FormerUnits &former,
                               std::vector<FormerUnit> &units) {
  constexpr size_t mostAdded = 16;
  const size_t most = units.size() + mostAdded;
  for (const std::string &path : former.differences()) {
    const std::string source = plan.inputs.relative(path);
    if (!plan.inputs.mayBeCuda(path) || units.size() == most ||
        std::ranges::count(units, source, &FormerUnit::source) > 0 ||
        !revision.mirror->tracks(source))
      continue;
    const auto kernelsIn = [](const std::optional<std::string> &text) {
      return StringRef(text.value_or("")).count("__global__");
    };
    if (!exists(path) || kernelsIn(revision.read(path)) > kernelsIn(readIfPresent(path)))
      if (auto unit = former.unitFor(source))
        units.push_back(std::move(*unit));
  }
}

} // namespace

Expected<CommitKernels> measureCommit(const Context &context, const Plan &plan, const Depth &depth,
                                      const std::string &commit, Sought sought) {
  const PhaseTimer timer("measuring " + commit);
  auto revision = snapshotOfRevision(plan.inputs.root, commit);
  if (!revision)
    return revision.takeError();
  FormerUnits former(context, plan, *revision);
  std::vector<FormerUnit> units;
  for (const Unit &unit : plan.units)
    if (auto self = former.formerSelfOf(unit))
      units.push_back(std::move(*self));
  if (sought == Sought::AlsoElsewhere)
    addSourcesThatLostKernels(plan, *revision, former, units);
  Results results = former.measure(units, depth);

  CommitKernels measured{std::move(results.kernels)};
  for (const Problem &problem : results.remarks.problems)
    if (problem.fatal && measured.failure.empty())
      measured.failure = problem.file + " " + problem.message;
  for (const std::string &path : revision->mirror->consulted())
    measured.dependencies.insert(plan.inputs.relative(path));
  return measured;
}

Change::Side KernelOnTarget::side() const {
  const TargetFacts &facts = *std::ranges::find(kernel.targets, target, &TargetFacts::target);
  return {facts.measured.value_or(Measurement()), lowestOccupancy(kernel, facts),
          facts.abiSaveBytes()};
}

std::optional<int> KernelOnTarget::badness(Figure figure) const {
  const Change::Side measured = side();
  switch (figure) {
  case Figure::Spill:
    return measured.spillBytes();
  case Figure::Stack:
    return measured.figures.stackBytes;
  case Figure::Registers:
    return measured.figures.registers;
  case Figure::Occupancy:
    break;
  }
  return measured.occupancy ? std::optional(-static_cast<int>(measured.occupancy->percent))
                            : std::nullopt;
}

std::optional<KernelOnTarget> counterpartOf(const KernelOnTarget &subject,
                                            llvm::ArrayRef<Kernel> own,
                                            llvm::ArrayRef<Kernel> others) {
  const Records ours(own, subject.target);
  const Records theirs(others, subject.target);
  const auto matches = matchKernels(ours.refs, theirs.refs, [](const RecordRef &) { return true; });
  for (const auto [kernel, match] : llvm::zip(ours.kernels, matches))
    if (kernel->id == subject.kernel.id && match && !match->additional)
      return KernelOnTarget{*theirs.kernels[match->former], subject.target};
  return std::nullopt;
}

} // namespace cuspill
