#include "engine/CrossCheck.h"

#include "engine/MeasuredCallable.h"
#include "engine/PairKernels.h"
#include "gpu/RegisterCap.h"

#include <algorithm>

namespace cuspill {
namespace {

/// How well a variable of the source explains a slot of the frame; zero if it cannot.
unsigned fit(const FrameSlot &slot, const LocalVariable &variable) {
  constexpr unsigned widestPadding = 16;
  const bool sameSize = variable.bytes <= slot.bytes && slot.bytes < variable.bytes + widestPadding;
  const bool inMemory = variable.reason != MemoryReason::None;
  const auto touches = [&](const Location &line) {
    return llvm::any_of(slot.uses, [&](const Location &use) { return use.sameLine(line); });
  };
  const bool sameLines = llvm::any_of(variable.uses, touches) || touches(variable.forcedAt);
  const bool sameCulprit =
      variable.forcedAt.sameLine(slot.forcedAt) ||
      llvm::any_of(variable.uses, [&](auto &use) { return use.sameLine(slot.forcedAt); });
  if (variable.parameter != 0 && variable.parameter != slot.parameter && !(inMemory && sameSize))
    return 0;
  // A size alone, or a line alone, is shared by too many variables to name one.
  const bool copied = variable.parameter != 0 && variable.parameter == slot.parameter;
  if (int{sameSize} + int{inMemory} + int{sameLines} + int{copied} < 2 ||
      slot.bytes >= variable.bytes * 4 + widestPadding)
    return 0;
  return (sameSize ? 8 : 0) + (variable.bytes == slot.bytes ? 1 : 0) + (sameLines ? 6 : 0) +
         (sameCulprit ? 3 : 0) + (inMemory ? 6 : 0) + (variable.name.empty() ? 0 : 2) +
         (variable.location.library ? 0 : 2);
}

/// The slot says how much and why. Where both sides blame one thing, Clang has the better column.
LocalVariable explain(const FrameSlot &slot, const LocalVariable *variable) {
  LocalVariable result{.location = slot.forcedAt,
                       .bytes = slot.bytes,
                       .parameter = slot.parameter,
                       .reason = slot.reason,
                       .forcedAt = slot.forcedAt,
                       .callee = slot.callee,
                       .indexedAt = slot.indexedAt};
  if (variable == nullptr) {
    const auto authors = llvm::find_if(slot.uses, [](const Location &use) { return !use.library; });
    if (!result.location.known() && !slot.uses.empty())
      result.location = authors == slot.uses.end() ? slot.uses.front() : *authors;
    return result;
  }
  result.name = variable->name;
  result.fix = variable->fix;
  result.location = variable->location;
  result.parameter = variable->parameter;
  result.bytes = std::min(slot.bytes, variable->bytes);
  if (variable->reason != slot.reason)
    return result;
  if (result.indexedAt.empty())
    result.indexedAt = variable->indexedAt;
  for (Location &line : result.indexedAt)
    for (const Location &exact : variable->indexedAt)
      line = line.sameLine(exact) ? exact : line;
  if (slot.reason == MemoryReason::RunTimeIndex && !result.indexedAt.empty())
    result.forcedAt = result.indexedAt.front();
  else if (variable->callee == slot.callee && variable->forcedAt.known())
    result.forcedAt = variable->forcedAt;
  return result;
}

bool hasLine(llvm::ArrayRef<Location> lines, const Location &line) {
  return llvm::any_of(lines, [&](const Location &other) { return other.sameLine(line); });
}

/// nvcc gives one slot to variables whose lives do not overlap. A variable with no slot of its own
/// shares this one if the slot is indexed on a line that indexes it, and not the slot's owner.
std::vector<LocalVariable> variablesIn(FrameSlot slot, const LocalVariable *owner,
                                       llvm::ArrayRef<LocalVariable> candidates,
                                       llvm::ArrayRef<const LocalVariable *> owners) {
  std::vector<LocalVariable> variables;
  for (const LocalVariable &other : candidates) {
    if (owner == nullptr || llvm::is_contained(owners, &other) || other.bytes > slot.bytes ||
        other.name.empty())
      continue;
    const auto isOthers = [&](const Location &line) {
      return hasLine(other.indexedAt, line) && !hasLine(owner->indexedAt, line) &&
             !hasLine(owner->uses, line);
    };
    FrameSlot share{.bytes = other.bytes, .reason = MemoryReason::RunTimeIndex};
    llvm::copy_if(slot.indexedAt, std::back_inserter(share.indexedAt), isOthers);
    if (share.indexedAt.empty())
      continue;
    share.forcedAt = share.indexedAt.front();
    variables.push_back(explain(share, &other));
    llvm::erase_if(slot.indexedAt, isOthers);
    if (isOthers(slot.forcedAt)) {
      slot.reason = owner->reason;
      slot.forcedAt = slot.indexedAt.empty() ? owner->forcedAt : slot.indexedAt.front();
    }
  }
  variables.insert(variables.begin(), explain(slot, owner));
  return variables;
}

class KernelTable {
public:
  explicit KernelTable(StringRef source) : source(source) {}

  void add(const TargetResult &result, const MeasuredKernel *measured,
           const EstimatedKernel *estimated) {
    TargetFacts facts{.target = result.target,
                      .bounds = measured ? measured->bounds : estimated->bounds};
    if (measured != nullptr)
      facts.measured = measured->measurement;
    llvm::ArrayRef<LocalVariable> locals;
    if (estimated != nullptr) {
      facts.estimate = estimated->estimate;
      facts.bounds.location = estimated->bounds.location;
      locals = estimated->estimate.locals;
    }
    facts.cap = registerCap(architectureOf(result.target.arch), facts.bounds, result.maxRegisters,
                            result.ptxas);
    if (const Measurement *verdict = facts.verdict())
      facts.inMemory = confirmedVariables(verdict->frame, locals);
    else
      llvm::copy_if(locals, std::back_inserter(facts.inMemory), [](const LocalVariable &local) {
        return local.reason != MemoryReason::None && !local.name.empty();
      });
    if (facts.estimate) // the promoted ones have served, and a large project has very many
      llvm::erase_if(facts.estimate->locals,
                     [](const LocalVariable &local) { return local.reason == MemoryReason::None; });

    Entry &entry = entryFor(KernelName::ofSymbol(measured ? measured->symbol : estimated->symbol),
                            result.target);
    if (estimated != nullptr) {
      noteSource(entry, *estimated);
    } else if (!entry.parsed) {
      entry.kernel.location = measured->location;
      entry.kernel.origin.callable = measuredCallable(*measured, source);
    }
    entry.kernel.targets.push_back(std::move(facts));
  }

  std::vector<Kernel> take() {
    std::vector<Kernel> kernels;
    for (auto &[signature, entry] : entries)
      kernels.push_back(std::move(entry.kernel));
    std::ranges::stable_sort(
        kernels, {}, [](const Kernel &k) { return std::tie(k.location.file, k.location.line); });
    return kernels;
  }

private:
  struct Entry {
    Kernel kernel;
    bool parsed = false;
  };

  /// Two kernels can differ in nothing but a namespace that their names leave out.
  Entry &entryFor(const KernelName &id, const Target &target) {
    for (auto [at, end] = entries.equal_range(id.signature); at != end; ++at)
      if (at->second.kernel.targets.back().target != target)
        return at->second;
    return entries
        .emplace(id.signature,
                 Entry{.kernel = {.id = {.name = id.name, .signature = id.signature}}})
        ->second;
  }

  /// A block size that depends on __CUDA_ARCH__ is not the one that the host code sees.
  static void noteSource(Entry &entry, const EstimatedKernel &estimated) {
    Kernel &kernel = entry.kernel;
    kernel.location = estimated.location;
    kernel.origin = estimated.origin;
    kernel.roomForBounds = estimated.roomForBounds;
    if (!std::exchange(entry.parsed, true))
      kernel.launches = estimated.launches;
    llvm::erase_if(kernel.launches, [&](const KernelLaunch &launch) {
      return !llvm::is_contained(estimated.launches, launch);
    });
  }

  StringRef source;
  std::multimap<std::string, Entry> entries;
};

} // namespace

std::vector<LocalVariable> confirmedVariables(llvm::ArrayRef<FrameSlot> frame,
                                              llvm::ArrayRef<LocalVariable> candidates) {
  struct Match {
    unsigned fit;
    size_t slot;
    const LocalVariable *variable;
  };
  std::vector<Match> matches;
  for (const auto [at, slot] : llvm::enumerate(frame))
    for (const LocalVariable &variable : candidates)
      if (const unsigned score = slot.kind == FrameSlot::Kind::Variable ? fit(slot, variable) : 0)
        matches.push_back({score, at, &variable});
  std::ranges::stable_sort(matches, std::greater(), &Match::fit);
  // A variable explains a second slot only if no other does: its function was inlined twice.
  std::vector<const LocalVariable *> owners(frame.size());
  for (const bool again : {false, true})
    for (const Match &match : matches)
      if (owners[match.slot] == nullptr && (again || !llvm::is_contained(owners, match.variable)))
        owners[match.slot] = match.variable;

  std::vector<LocalVariable> variables;
  for (const auto [slot, owner] : llvm::zip(frame, owners)) {
    if (slot.kind != FrameSlot::Kind::Variable)
      continue;
    for (LocalVariable &variable : variablesIn(slot, owner, candidates, owners)) {
      const auto same = llvm::find_if(variables, [&](const LocalVariable &other) {
        return other.location == variable.location && other.name == variable.name;
      });
      if (same == variables.end())
        variables.push_back(std::move(variable));
      else
        same->bytes += variable.bytes;
    }
  }
  return variables;
}

std::vector<Kernel> crossCheck(llvm::ArrayRef<TargetResult> results, StringRef source) {
  KernelTable table(source);
  for (const TargetResult &result : results) {
    llvm::ArrayRef<EstimatedKernel> estimated;
    if (result.estimated)
      estimated = *result.estimated;
    if (!result.measured) {
      for (const EstimatedKernel &kernel : estimated)
        table.add(result, nullptr, &kernel);
      continue;
    }
    for (const auto [kernel, partner] :
         llvm::zip(*result.measured, pairKernels(*result.measured, estimated)))
      table.add(result, &kernel, partner ? &estimated[*partner] : nullptr);
  }
  return table.take();
}

} // namespace cuspill
