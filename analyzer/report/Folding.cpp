#include "report/Folding.h"

#include "checks/GroupFindings.h"
#include "checks/Rules.h"
#include "checks/Wording.h"
#include "report/KernelIndex.h"
#include "support/Files.h"

#include <llvm/ADT/MapVector.h>

#include <set>

namespace cuspill {
namespace {

constexpr StringRef spillCheck = "cuspill-register-spill";
constexpr StringRef arrayCheck = "cuspill-local-array";

/// The check's name stays in sight, since that is what a configuration or a NOLINT needs.
std::string checkOf(const Finding &finding) { return formatted(" [{0}]", finding.check); }

/// A spill's notes are about its worst kernel, and mostly name its causes already.
void addCause(const Finding &cause, const Finding &spill, std::vector<Note> &shown) {
  const auto notes = llvm::reverse(shown);
  const auto note =
      llvm::find_if(notes, [&](const Note &each) { return each.location == cause.location; });
  if (note != notes.end() && cause.location != spill.location &&
      llvm::is_contained(cause.kernels, spill.kernels.front()))
    note->message += checkOf(cause);
  else
    shown.push_back({cause.message + checkOf(cause), cause.location});
}

/// The spill's notes follow its own message, since they may be about another instantiation or
/// target than the regression's. One that the regression has already is left out.
void addSpill(const Finding &spill, Finding &regression) {
  const size_t comparable =
      spill.kernels.front() == regression.kernels.front() ? regression.notes.size() : 0;
  regression.notes.push_back({spill.message + checkOf(spill), spill.location});
  for (const Note &note : spill.notes) {
    const auto saysIt = [&](const Note &each) {
      return each.location == note.location && StringRef(each.message).contains(note.message);
    };
    if (llvm::none_of(llvm::ArrayRef(regression.notes).take_front(comparable), saysIt))
      regression.notes.push_back(note);
  }
}

/// The position of each kernel's finding of that check.
std::map<KernelId, size_t> positionsOf(StringRef check, const Findings &findings) {
  std::map<KernelId, size_t> positions;
  for (const auto [at, finding] : llvm::enumerate(findings))
    if (finding.check == check)
      for (const KernelId &kernel : finding.kernels)
        positions[kernel] = at;
  return positions;
}

bool coversSpill(const Finding &regression, const Finding &spill) {
  const auto hasAll = [](const auto &whole, const auto &part) {
    return llvm::all_of(part, [&](const auto &each) { return llvm::is_contained(whole, each); });
  };
  return !spill.known && regression.level >= spill.level &&
         hasAll(regression.kernels, spill.kernels) && hasAll(regression.targets, spill.targets);
}

/// A spill goes into the regression that brought it, and its causes go with it. A cause stays if it
/// is graver than the spill, or if a kernel that it is about has no spill shown.
Findings withSpillsFolded(Findings findings) {
  const auto spills = positionsOf(spillCheck, findings);
  const auto regressions = positionsOf(regressionCheck, findings);
  std::set<size_t> tried; // One spill may stand for thousands of instantiations.
  std::set<size_t> folded;
  std::map<size_t, size_t> regressionOfSpill;
  for (const auto &[kernel, at] : spills)
    if (const auto regression = regressions.find(kernel);
        regression != regressions.end() && tried.insert(at).second &&
        coversSpill(findings[regression->second], findings[at])) {
      folded.insert(at);
      addSpill(findings[at], findings[regression->second]);
      regressionOfSpill[at] = regression->second;
    }
  for (const auto [at, finding] : llvm::enumerate(findings)) {
    const auto isUnderSpill = [&](const KernelId &kernel) {
      return spills.contains(kernel) && findings[spills.at(kernel)].level >= finding.level;
    };
    if (!finding.explainsSpill || !llvm::all_of(finding.kernels, isUnderSpill))
      continue;
    const size_t spill = spills.at(finding.kernels.front());
    addCause(
        finding, findings[spill],
        findings[regressionOfSpill.contains(spill) ? regressionOfSpill.at(spill) : spill].notes);
    folded.insert(at);
  }
  Findings kept;
  for (const auto [at, finding] : llvm::enumerate(findings))
    if (!folded.contains(at))
      kept.push_back(std::move(finding));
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

/// It gives no sum, because arrays whose scopes are disjoint share their stack.
Finding joined(llvm::ArrayRef<SmallArray> arrays) {
  const SmallArray &first = arrays.front();
  Finding finding = *first.finding;
  for (Note &note : finding.notes)
    note.message = formatted("{0}: {1}", quotedName(*first.variable), note.message);
  llvm::MapVector<std::pair<StringRef, unsigned>, unsigned> counts;
  for (const SmallArray &array : arrays) {
    const LocalVariable &variable = *array.variable;
    ++counts[{variable.name, variable.bytes}];
    if (&array != &first)
      finding.notes.push_back(
          {formatted("{0} is there for the same reason{1}", quotedName(variable),
                     variable.forcedAt.known()
                         ? ", at " + lineName(variable.forcedAt, variable.location)
                         : ""),
           variable.location});
  }
  Strings names;
  for (const auto &[array, count] : counts)
    names.push_back(count == 1 ? formatted("'{0}' ({1} bytes)", array.first, array.second)
                               : formatted("{0} arrays named '{1}' ({2} bytes each)", count,
                                           array.first, array.second));
  const auto targets = affectedTargets(*first.kernel, [&](const TargetFacts &facts) {
    return llvm::count(finding.targets, facts.target);
  });
  finding.message = formatted("{0} {1} in local memory in {2} on {3}", listed(names),
                              first.facts->verdict() ? "live" : "are estimated to live",
                              quotedName(*first.kernel), labelsOf(*first.kernel, targets));
  return finding;
}

Findings withSmallArraysJoined(Findings findings, const KernelIndex &index) {
  using Key =
      std::tuple<std::vector<KernelId>, std::vector<Target>, MemoryReason, Level, Evidence, bool>;
  std::map<Key, std::vector<SmallArray>> groups;
  for (Finding &finding : findings)
    if (const auto array = smallArrayOf(finding, index))
      groups[{finding.kernels, finding.targets, array->variable->reason, finding.level,
              finding.evidence, finding.known}]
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

size_t hiddenForReaders(const Report &report) {
  Findings known;
  if (report.knownFindings > 0)
    llvm::copy_if(report.ofEachKernel, std::back_inserter(known), std::mem_fn(&Finding::known));
  return foldedForReaders(groupFindings(std::move(known)), KernelIndex(report.kernels)).size();
}

Findings foldedForReaders(Findings findings, const KernelIndex &index) {
  findings =
      withToolkitsJoined(withSmallArraysJoined(withSpillsFolded(std::move(findings)), index));
  std::ranges::stable_partition(
      findings, [](const Finding &finding) { return finding.level == Level::Error; });
  return findings;
}

} // namespace cuspill
