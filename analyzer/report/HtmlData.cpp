#include "report/HtmlData.h"

#include "gpu/Occupancy.h"
#include "report/Folding.h"
#include "report/HtmlDetails.h"
#include "report/ReviewLocation.h"
#include "report/Totals.h"
#include "report/WorstKernels.h"
#include "support/Files.h"

namespace cuspill {
namespace {

using llvm::json::Array;
using llvm::json::Object;

/// What a link calls each kernel. It has no line and no position in it, so it holds in a later run.
/// Namesakes are told apart by their source, and only then by their order.
Strings linkNamesOf(llvm::ArrayRef<Kernel> kernels) {
  constexpr size_t mostCharacters = 48;
  constexpr size_t digits = 8;
  const auto partsOf = [](const Kernel &kernel) {
    const Location &place = kernel.location;
    return Strings{isInProject(place) ? place.file : fileNameOf(place.file), kernel.id.signature,
                   kernel.id.label, kernel.variant};
  };
  std::map<Strings, unsigned> namesakes;
  for (const Kernel &kernel : kernels)
    ++namesakes[partsOf(kernel)];
  std::map<Strings, unsigned> seen;
  Strings names;
  for (const Kernel &kernel : kernels) {
    Strings parts = partsOf(kernel);
    if (namesakes.at(parts) > 1) {
      parts.push_back(kernel.id.source);
      parts.push_back(std::to_string(seen[parts]++));
    }
    names.push_back(formatted("{0}~{1}",
                              printable(StringRef(kernel.familyName()).take_front(mostCharacters)),
                              fingerprintOf(parts).substr(0, digits)));
  }
  return names;
}

Object figuresOf(const Change::Side &side) {
  const ResourceUsage &figures = side.figures;
  Object entry{{"registers", figures.registers},
               {"stack", figures.stackBytes},
               {"shared", figures.sharedBytes}};
  if (!figures.spillsUnknown)
    entry["spill"] = side.spillBytes();
  if (const auto &occupancy = side.occupancy) {
    entry["occupancy"] = occupancy->percent;
    entry["cannotStart"] = occupancy->blocks == 0;
    entry["upperBound"] = occupancy->upperBound;
  }
  return entry;
}

class DataPrinter {
public:
  DataPrinter(const Report &report, llvm::raw_ostream &out)
      : report(report), json(out), index(report.kernels), sources(report.sources),
        details(report, sources), columns(report.kernels) {
    for (const Finding &finding : report.ofEachKernel)
      findingsAbout[finding.kernels.front()].push_back(finding);
    if (report.baseline)
      for (const Change &change : report.baseline->changes)
        if (change.after)
          changes[{change.kernel, change.target}] = &change;
  }

  void print() {
    json.object([&] {
      json.attribute("totals", printable(totalsOf(report, foldedForReaders(report))));
      if (report.baseline)
        printBaseline(*report.baseline);
      printRemarks();
      printTargets();
      json.attributeArray("kernels", [&] {
        for (const auto &[kernel, name] : llvm::zip(report.kernels, linkNamesOf(report.kernels)))
          json.value(entryOf(kernel, name));
      });
      // These tables were filled while the kernels were printed.
      figures.print("figures", json);
      findings.print("findings", json);
      tags.print("tags", json);
      details.print(json);
      sources.print("files", json);
    });
  }

private:
  void printBaseline(const Diff &baseline) {
    json.attribute("baseline", printable(baseline.name));
    std::set<std::string> removed;
    for (const Change &change : baseline.changes)
      if (change.status == Change::Status::Removed)
        removed.insert(
            printable(formatted("{0} in {1}", change.kernel.shortLabel(), change.kernel.source)));
    json.attribute("removed", Array(removed));
  }

  void printRemarks() {
    Array problems;
    for (const auto &alike : alikeProblems(report)) {
      Array files;
      for (const Problem *problem : alike)
        files.push_back(printable(problem->file));
      problems.push_back(Object{{"files", std::move(files)},
                                {"fatal", alike.front()->fatal},
                                {"consequence", printable(consequenceOf(*alike.front()))},
                                {"message", printable(alike.front()->message)}});
    }
    json.attribute("problems", std::move(problems));
    json.attribute("notices", Array(llvm::map_range(
                                  report.notices, [](StringRef each) { return printable(each); })));
  }

  /// The steps of a target are those of blocks of 128 threads, which most larger blocks share.
  void printTargets() {
    json.attributeArray("targets", [&] {
      for (const Target &target : columns.targets) {
        Object entry{{"label", printable(columns.titleOf(target))}};
        if (hasKnownLimits(target.arch))
          entry["curve"] = details.curveOf({target}, {.threads = warpgroupSize});
        json.value(std::move(entry));
      }
    });
  }

  Array columnsOf(const Finding &finding) const {
    Array found;
    for (const Target &target : finding.targets)
      if (columns.targets.contains(target))
        found.push_back(columns.positionOf(target));
    return found;
  }

  Object entryOf(const Finding &finding) const {
    return Object{{"check", finding.check},
                  {"level", nameOf(finding.level)},
                  {"estimated", finding.evidence == Evidence::Estimated},
                  {"known", finding.known},
                  {"columns", columnsOf(finding)}};
  }

  /// What the table says of the findings: each check, and its file if that is not the kernel's.
  Array tagsOf(const Kernel &kernel, const Findings &all) {
    std::set<size_t> numbers;
    for (const Finding &finding : all) {
      Object entry = entryOf(finding);
      if (isInProject(finding.location) && finding.location.file != kernel.location.file)
        entry["file"] = printable(finding.location.file);
      numbers.insert(tags.numberOf(std::move(entry)));
    }
    return Array(numbers);
  }

  /// A known finding is folded with its like alone, so that it hides nothing new.
  Array findingsOf(const Findings &all) {
    std::vector<size_t> numbers;
    for (const bool known : {false, true}) {
      Findings some;
      llvm::copy_if(all, std::back_inserter(some),
                    [&](const Finding &each) { return each.known == known; });
      for (const Finding &finding : foldedForReaders(std::move(some), index)) {
        Object entry = entryOf(finding);
        Array notes;
        for (const Note &note : finding.notes)
          notes.push_back(
              Object{{"text", printable(note.message)}, {"at", sources.place(note.location)}});
        entry["text"] = printable(finding.message);
        entry["at"] = sources.place(finding.location);
        entry["notes"] = std::move(notes);
        entry["fix"] = finding.fix.edits.empty() ? "" : printable(finding.fix.title);
        if (const size_t number = findings.numberOf(std::move(entry));
            !llvm::is_contained(numbers, number))
          numbers.push_back(number);
      }
    }
    return Array(numbers);
  }

  size_t figuresOn(const Kernel &kernel, const TargetFacts &facts) {
    Object entry{{"column", columns.positionOf(facts.target)}};
    if (facts.measured) {
      entry["now"] =
          figuresOf({*facts.measured, lowestOccupancy(kernel, facts), facts.abiSaveBytes()});
      entry["inLoops"] = facts.measured->spillsUnknown ? std::nullopt : facts.spillsInLoops();
      entry["ownStack"] = facts.measured->stackBytes > facts.runtimeFrameBytes();
      entry["unbounded"] = !facts.measured->unbounded.empty();
      if (facts.measured->stage != Stage::Final)
        entry["stage"] = nameOf(facts.measured->stage);
    } else if (const auto &estimate = facts.estimate) {
      entry["estimate"] = Object{{"registers", estimate->registers},
                                 {"low", estimate->low},
                                 {"high", estimate->high},
                                 {"spill", estimate->spill},
                                 {"stack", estimate->stackBytes}};
    }
    if (const auto change = changes.find({kernel.id, facts.target}); change != changes.end()) {
      entry["status"] = nameOf(change->second->status);
      if (const auto &before = change->second->before)
        entry["before"] = figuresOf(*before);
    }
    return figures.numberOf(std::move(entry));
  }

  Object entryOf(const Kernel &kernel, const std::string &linkName) {
    Array targets;
    for (const TargetFacts &facts : kernel.targets)
      targets.push_back(Array{figuresOn(kernel, facts), details.detailsOf(kernel, facts)});
    const Findings &all = findingsAbout[kernel.id];
    return Object{{"id", linkName},
                  {"name", printable(kernel.id.uniqueLabel())},
                  {"signature", printable(kernel.id.signature)},
                  {"source", printable(kernel.id.source)},
                  {"at", sources.place(kernel.location)},
                  {"lines", sources.definitionAt(kernel.location)},
                  {"tags", tagsOf(kernel, all)},
                  {"findings", findingsOf(all)},
                  {"targets", std::move(targets)}};
  }

  const Report &report;
  llvm::json::OStream json;
  KernelIndex index;
  ShownSources sources;
  HtmlDetails details;
  TargetColumns columns;
  std::map<KernelId, Findings> findingsAbout;
  std::map<std::pair<KernelId, Target>, const Change *> changes;
  ValuePool figures;
  ValuePool findings;
  ValuePool tags;
};

} // namespace

std::string htmlDataOf(const Report &report) {
  std::string data;
  llvm::raw_string_ostream out(data);
  DataPrinter(report, out).print();
  return data;
}

} // namespace cuspill
