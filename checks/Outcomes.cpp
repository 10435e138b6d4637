#include "checks/Outcomes.h"

#include "checks/Wording.h"

#include <algorithm>

namespace cuspill {
namespace {

/// A cause with fewer registers is within the estimate's error, whatever its share.
constexpr unsigned leastMaterialRegisters = 4;

unsigned sufferingOn(const TargetFacts &facts, const Policy &policy) {
  if (const unsigned bytes = spillOn(facts, policy))
    return bytes;
  if (const Measurement *measured = facts.verdict())
    return measured->registers > policy.thresholds.registers ? 1 : 0;
  return facts.estimate && facts.estimate->low > policy.thresholds.registers ? 1 : 0;
}

/// Whether the spill is less than a quarter of a register tile. Such a tile was sized on purpose
/// and the fix may lie elsewhere, so it is not blamed. The spill's notes still name it.
bool isNearMiss(const Cause &cause, unsigned spillBytes) {
  const bool tile = cause.kind == CauseKind::LocalArray || cause.kind == CauseKind::UnrolledLoop;
  const unsigned tileBytes = 4 * cause.registers;
  return tile && spillBytes > 0 && 4 * spillBytes < tileBytes;
}

std::string outcomeOf(const Kernel &kernel, const TargetFacts &facts, const Policy &policy) {
  const std::string target = kernel.labelOf(facts);
  const Measurement *measured = facts.verdict();
  if (spillOn(facts, policy) > 0)
    return measured ? formatted("spills {0} bytes per thread on {1}", facts.spillBytes(), target)
                    : formatted("is estimated to spill on {0}", target);
  return formatted("{0} on {1}, above the threshold of {2}",
                   measured ? formatted("uses {0} registers", measured->registers)
                            : "is estimated to use " + estimatedUseOf(facts),
                   target, policy.thresholds.registers);
}

bool isSame(const LocalVariable &a, const LocalVariable &b) {
  return a.location == b.location && a.name == b.name && a.parameter == b.parameter;
}

} // namespace

std::vector<Affected> affectedTargets(const Kernel &kernel,
                                      llvm::function_ref<unsigned(const TargetFacts &)> amountOn) {
  std::vector<Affected> affected;
  for (const TargetFacts &facts : kernel.targets)
    if (const unsigned amount = amountOn(facts))
      affected.push_back({&facts, amount});
  const auto isMeasured = [](const Affected &target) { return target.facts->verdict() != nullptr; };
  if (llvm::any_of(affected, isMeasured))
    llvm::erase_if(affected, std::not_fn(isMeasured));
  std::ranges::stable_sort(affected, std::greater(), &Affected::amount);
  return affected;
}

Finding findingOn(const Kernel &kernel, llvm::ArrayRef<Affected> targets, const Location &location,
                  std::string message) {
  const TargetFacts &worst = *targets.front().facts;
  Finding finding{.evidence = worst.evidence(),
                  .message = std::move(message),
                  .location = location.known() ? location : kernel.location,
                  .kernels = {kernel.id},
                  .weight = targets.front().amount};
  for (const Affected &target : targets)
    finding.targets.push_back(target.facts->target);
  if (const Measurement *measured = worst.verdict(); measured && measured->stage != Stage::Final) {
    const bool lto = measured->stage == Stage::BeforeLto;
    finding.message += lto ? " (before link-time optimisation)" : " (before the device link)";
    finding.level = lto ? Level::Warning : Level::Error;
  }
  return finding;
}

unsigned spillOn(const TargetFacts &facts, const Policy &policy) {
  const auto isDeepEnough = [&](const SpilledValue &value) {
    return value.loopDepth >= policy.thresholds.spillLoopDepth;
  };
  if (const Spills *spills = facts.spills(); spills && llvm::none_of(spills->values, isDeepEnough))
    return 0;
  unsigned bytes = 0;
  if (facts.verdict() != nullptr) {
    bytes = facts.spillBytes();
  } else if (facts.estimate && facts.estimate->spill) {
    bytes = std::max(facts.estimate->spillBytes, 1U);
  }
  return bytes >= policy.thresholds.spillBytes ? bytes : 0;
}

unsigned registersNeeded(const TargetFacts &facts) {
  const auto found = facts.peakCauses();
  // Under setmaxnreg, ptxas's count is that of the launch and says nothing of a branch.
  const Measurement *measured = facts.tightestBudget() ? nullptr : facts.verdict();
  return std::max(found ? found->demand : 0, measured ? measured->registers : 0);
}

bool causesExplain(const TargetFacts &facts) {
  constexpr unsigned leastPercent = 70;
  const auto found = facts.peakCauses();
  return found && (found->evidence == Evidence::Measured ||
                   100 * found->demand >= leastPercent * registersNeeded(facts));
}

bool isNoteworthy(const Cause &cause, const TargetFacts &facts) {
  constexpr unsigned leastPercent = 12;
  return 100 * cause.registers >= leastPercent * registersNeeded(facts);
}

bool isMaterial(const Cause &cause, const TargetFacts &facts, const Policy &policy) {
  return causesExplain(facts) && cause.registers >= leastMaterialRegisters &&
         100 * cause.registers >= policy.thresholds.causePercent * registersNeeded(facts);
}

std::optional<Cause> heaviest(const PeakCauses &found, CauseKind kind) {
  for (const Cause &cause : found.causes)
    if (cause.kind == kind && !cause.location.library)
      return cause;
  return std::nullopt;
}

Findings blameCause(const Kernel &kernel, const Policy &policy,
                    llvm::function_ref<std::optional<Cause>(const PeakCauses &)> pick,
                    llvm::function_ref<std::string(const Cause &, const PeakCauses &)> describe) {
  const auto materialOn = [&](const TargetFacts &facts) -> std::optional<Cause> {
    const auto found = facts.peakCauses();
    auto cause = found ? pick(*found) : std::nullopt;
    return cause && isMaterial(*cause, facts, policy) ? cause : std::nullopt;
  };
  const auto targets = affectedTargets(kernel, [&](const TargetFacts &facts) {
    const auto cause = materialOn(facts);
    return cause && !isNearMiss(*cause, spillOn(facts, policy)) ? sufferingOn(facts, policy) : 0;
  });
  if (targets.empty())
    return {};
  const TargetFacts &worst = *targets.front().facts;
  const auto cause = materialOn(worst);
  if (!cause)
    return {};
  Finding finding =
      findingOn(kernel, targets, cause->location,
                formatted("{0} in {1}, which {2}", describe(*cause, *worst.peakCauses()),
                          quotedName(kernel), outcomeOf(kernel, worst, policy)));
  finding.explainsSpill = spillOn(worst, policy) > 0;
  return {finding};
}

const LocalVariable *largestInMemory(const TargetFacts &facts) {
  const auto largest = std::ranges::max_element(facts.inMemory, {}, [](const LocalVariable &each) {
    return std::pair(!each.location.library, each.bytes);
  });
  return largest == facts.inMemory.end() || largest->location.library ? nullptr : &*largest;
}

std::vector<InMemory> variablesInMemory(const Kernel &kernel, const Policy &policy) {
  std::vector<InMemory> variables;
  for (const TargetFacts &facts : kernel.targets)
    for (const LocalVariable &variable : facts.inMemory) {
      const auto isKnown = [&](const InMemory &known) { return isSame(*known.variable, variable); };
      if (variable.location.library || llvm::any_of(variables, isKnown))
        continue;
      const auto copyOn = [&](const TargetFacts &target) -> const LocalVariable * {
        const auto copy =
            llvm::find_if(target.inMemory, [&](auto &other) { return isSame(other, variable); });
        return copy == target.inMemory.end() || copy->bytes < policy.thresholds.localBytes ? nullptr
                                                                                           : &*copy;
      };
      auto targets = affectedTargets(kernel, [&](const TargetFacts &target) {
        const LocalVariable *copy = copyOn(target);
        return copy ? copy->bytes : 0;
      });
      if (!targets.empty())
        variables.push_back({copyOn(*targets.front().facts), targets});
    }
  return variables;
}

} // namespace cuspill
