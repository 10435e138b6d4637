#include "report/Folding.h"

#include "checks/Wording.h"
#include "report/KernelIndex.h"
#include "support/Files.h"

namespace cuspill {
namespace {

constexpr StringRef spillCheck = "cuspill-register-spill";
constexpr StringRef arrayCheck = "cuspill-local-array";

/// The check's name stays in sight, since that is what a configuration or a NOLINT needs.
void addCause(const Finding &cause, Finding &spill) {
  const auto notes = llvm::reverse(spill.notes);
  auto note =
      llvm::find_if(notes, [&](const Note &each) { return each.location == cause.location; });
  Note &shown =
      note != notes.end() ? *note : spill.notes.emplace_back(cause.message, cause.location);
  shown.message += formatted(" [{0}]", cause.check);
}

/// A cause stays if it is graver than the spill, or if a kernel that it is about has no spill
/// shown.
Findings withCausesFolded(Findings findings) {
  std::map<KernelId, size_t> spills;
  for (const auto [at, finding] : llvm::enumerate(findings))
    if (finding.check == spillCheck)
      for (const KernelId &kernel : finding.kernels)
        spills[kernel] = at;
  const auto isFolded = [&](const Finding &finding) {
    return finding.explainsSpill && llvm::all_of(finding.kernels, [&](const KernelId &kernel) {
             return spills.contains(kernel) && findings[spills.at(kernel)].level >= finding.level;
           });
  };
  for (const Finding &finding : findings)
    // The spill's notes are about its worst kernel, and another's cause would confuse them.
    if (isFolded(finding))
      if (Finding &spill = findings[spills.at(finding.kernels.front())];
          llvm::is_contained(finding.kernels, spill.kernels.front()))
        addCause(finding, spill);
  Findings kept;
  llvm::copy_if(findings, std::back_inserter(kept), std::not_fn(isFolded));
  return kept;
}

/// A finding about a small array in memory, with what it is about on its first target.
struct SmallArray {
  Finding *finding = nullptr;
  const Kernel *kernel = nullptr;
  const TargetFacts *facts = nullptr;
  const LocalVariable *variable = nullptr;
};

std::optional<SmallArray> smallArrayOf(Finding &finding, const KernelIndex &index) {
  constexpr unsigned mostBytes = 256;
  const auto kernels = finding.check == arrayCheck && !finding.explainsSpill
                           ? index.of(finding)
                           : std::vector<const Kernel *>();
  for (const TargetFacts &facts :
       kernels.empty() ? llvm::ArrayRef<TargetFacts>() : llvm::ArrayRef(kernels.front()->targets))
    for (const LocalVariable &variable : facts.inMemory)
      if (variable.location == finding.location && !variable.name.empty() &&
          llvm::is_contained(finding.targets, facts.target))
        return variable.bytes <= mostBytes
                   ? std::optional(SmallArray{&finding, kernels.front(), &facts, &variable})
                   : std::nullopt;
  return std::nullopt;
}

Finding joined(llvm::ArrayRef<SmallArray> arrays) {
  const SmallArray &first = arrays.front();
  const auto bytesOn = [&](const TargetFacts &facts) {
    unsigned bytes = 0;
    for (const LocalVariable &variable : facts.inMemory)
      if (llvm::any_of(arrays, [&](const SmallArray &each) {
            return each.variable->location == variable.location;
          }))
        bytes += variable.bytes;
    return bytes;
  };
  Finding finding = *first.finding;
  Strings names;
  for (const SmallArray &array : arrays) {
    names.push_back(quotedName(*array.variable));
    const LocalVariable &variable = *array.variable;
    finding.notes.push_back({formatted("{0} takes {1} bytes{2}", names.back(), variable.bytes,
                                       variable.forcedAt.known() && &array != &first
                                           ? ", for the same reason at " +
                                                 lineName(variable.forcedAt, variable.location)
                                           : ""),
                             variable.location});
  }
  finding.message = formatted(
      "{0} {1} in local memory in {2}: {3}", listed(names),
      first.facts->verdict() ? "live" : "are estimated to live", quotedName(*first.kernel),
      amountsOn(*first.kernel, affectedTargets(*first.kernel, bytesOn), "bytes per thread"));
  return finding;
}

Findings withSmallArraysJoined(Findings findings, const KernelIndex &index) {
  using Key = std::tuple<std::vector<KernelId>, MemoryReason, Level, Evidence, bool>;
  std::map<Key, std::vector<SmallArray>> groups;
  for (Finding &finding : findings)
    if (const auto array = smallArrayOf(finding, index))
      groups[{finding.kernels, array->variable->reason, finding.level, finding.evidence,
              finding.known}]
          .push_back(*array);
  for (const std::vector<SmallArray> &arrays : llvm::make_second_range(groups)) {
    if (arrays.size() > 1)
      *arrays.front().finding = joined(arrays);
    for (const SmallArray &other : llvm::drop_begin(arrays))
      other.finding->level = Level::Off;
  }
  llvm::erase_if(findings, [](const Finding &finding) { return finding.level == Level::Off; });
  return findings;
}

/// Each toolkit has its own copy of a library's header, and so its own place for one finding.
Findings withToolkitsJoined(Findings findings) {
  std::map<std::tuple<std::string, Level, std::string, std::string, Location>, size_t> firsts;
  Findings kept;
  for (Finding &finding : findings) {
    const KernelId &kernel = finding.kernels.front();
    const Location place =
        finding.location.library ? Location{fileNameOf(finding.location.file)} : finding.location;
    const auto [first, added] = firsts.try_emplace(
        {finding.check, finding.level, kernel.source, kernel.family, place}, kept.size());
    const auto sharesToolkit = [&](const Target &target) {
      return std::ranges::count(kept[first->second].targets, target.toolkit, &Target::toolkit) > 0;
    };
    if (added || finding.targets.empty() || llvm::any_of(finding.targets, sharesToolkit)) {
      kept.push_back(std::move(finding));
      continue;
    }
    Finding &same = kept[first->second];
    same.notes.insert(
        same.notes.begin(),
        {formatted("that is with CUDA {0}; with CUDA {1}, {2}", same.targets.front().release(),
                   finding.targets.front().release(), finding.message),
         same.location});
    llvm::append_range(same.targets, finding.targets);
  }
  return kept;
}

} // namespace

Findings foldedForReaders(const Report &report) {
  return foldedForReaders(report.findings, KernelIndex(report.kernels));
}

Findings foldedForReaders(Findings findings, const KernelIndex &index) {
  findings =
      withToolkitsJoined(withSmallArraysJoined(withCausesFolded(std::move(findings)), index));
  std::ranges::stable_partition(
      findings, [](const Finding &finding) { return finding.level == Level::Error; });
  return findings;
}

} // namespace cuspill
