#include "report/HtmlData.h"

#include "gpu/Occupancy.h"
#include "report/Excerpt.h"
#include "report/Json.h"
#include "report/ReviewLocation.h"
#include "report/Rows.h"
#include "report/Totals.h"

#include <llvm/ADT/MapVector.h>

#include <algorithm>
#include <set>

namespace cuspill {
namespace {

/// Numbers distinct values in order of first appearance. Instantiations of one template share most
/// of their values, so this keeps the page small.
template <class Value> class Pool {
public:
  size_t numberOf(const Value &value) {
    const auto [entry, added] = numbers.try_emplace(value, values.size());
    if (added)
      values.push_back(&entry->first);
    return entry->second;
  }
  auto all() const { return llvm::make_pointee_range(values); }

private:
  std::map<Value, size_t> numbers;
  std::vector<const Value *> values;
};

/// Occupancy at one block size, for each step of registers.
struct Curve {
  unsigned threads = 0;
  bool sharedUnknown = false;
  std::vector<unsigned> blocks;
  std::vector<unsigned> percent;

  auto operator<=>(const Curve &) const = default;
};

Curve curveOf(const TargetFacts &facts, const KernelLaunch &launch) {
  Curve curve{launch.threads,
              !facts.measured || (launch.sharedUnknown && facts.measured->dynamicShared)};
  ResourceUsage figures = facts.measured ? ResourceUsage(*facts.measured) : ResourceUsage();

  for (unsigned most = registerStep; most < maxThreadRegisters + registerStep;
       most += registerStep) {
    figures.registers = std::min(most, maxThreadRegisters);
    const Occupancy occupancy = occupancyOf(facts, figures, launch);
    curve.blocks.push_back(occupancy.blocks);
    curve.percent.push_back(occupancy.percent);
  }
  return curve;
}

/// The lines of one file that the page shows.
struct Shown {
  std::vector<StringRef> lines;
  std::set<unsigned> numbers;
};

class DataPrinter {
public:
  DataPrinter(const Report &report, llvm::raw_ostream &out) : report(report), json(out) {
    const KernelIndex index(report.kernels);
    for (const auto [at, finding] : llvm::enumerate(report.findings))
      for (const Kernel *kernel : index.of(finding))
        findingsAbout[kernel].push_back(at);
    for (const Kernel &kernel : report.kernels)
      for (const TargetFacts &facts : kernel.targets)
        targets.insert(facts.target);
    if (report.baseline)
      for (const Change &change : report.baseline->changes)
        if (change.after)
          changes[{change.kernel, change.target}] = &change;
  }

  void print() {
    json.object([&] {
      text("totals", totalsOf(report));
      if (report.baseline)
        printBaseline(*report.baseline);
      objects("problems", alikeProblems(report), [&](auto &alike) { printProblems(alike); });
      json.attributeArray("notices", [&] {
        for (const std::string &notice : report.notices)
          json.value(printable(notice));
      });
      printTargets();
      objects("findings", report.findings, [&](auto &finding) { printFinding(finding); });
      objects("kernels", report.kernels, [&](auto &kernel) { printKernel(kernel); });
      // These tables were filled while the kernels were printed.
      objects("curves", curves.all(), [&](auto &curve) { printCurve(curve); });
      objects("annotations", annotations.all(), [&](auto &one) { printAnnotation(one); });
      objects("files", files, [&](auto &file) { printFile(file.first, file.second); });
    });
  }

private:
  static constexpr unsigned contextLines = 2;

  void text(StringRef key, StringRef value) { json.attribute(key, printable(value)); }

  template <class Range, class Print> void objects(StringRef key, const Range &range, Print print) {
    json.attributeArray(key, [&] {
      for (const auto &value : range)
        json.object([&] { print(value); });
    });
  }

  /// Library sources are not embedded, because the project may not be free to redistribute them.
  Shown &shownOf(const Location &location) {
    const auto [entry, added] = files.try_emplace(location.file);
    if (added && !location.library) {
      StringRef contents = report.sources.textOf(location.file);
      contents.consume_front(byteOrderMark);
      entry->second.lines = linesOf(contents);
    }
    return entry->second;
  }

  /// Prints the location, and marks the lines from `first` to `last` for inclusion in the page.
  void printPlace(const Location &location, unsigned first, unsigned last) {
    Shown &shown = shownOf(location);
    for (unsigned line = std::max(first, 1U); line <= last && line <= shown.lines.size(); ++line)
      shown.numbers.insert(line);
    json.attribute("file", files.find(location.file) - files.begin());
    json.attribute("line", location.line);
    json.attribute("first", first);
    json.attribute("last", last);
  }

  void printPlace(const Location &location) {
    printPlace(location, std::max(location.line, contextLines + 1) - contextLines,
               location.line + contextLines);
  }

  void printFile(StringRef path, const Shown &shown) {
    constexpr size_t mostBytes = 400;
    text("path", path);
    json.attributeObject("lines", [&] {
      for (const unsigned number : shown.numbers) {
        const StringRef line = shown.lines[number - 1];
        text(std::to_string(number),
             line.take_front(mostBytes).str() + (line.size() > mostBytes ? " ..." : ""));
      }
    });
  }

  void printBaseline(const Diff &baseline) {
    text("baseline", baseline.name);
    std::set<std::string> removed;
    for (const Change &change : baseline.changes)
      if (change.status == Change::Status::Removed)
        removed.insert(
            printable(formatted("{0} in {1}", change.kernel.shortLabel(), change.kernel.source)));
    json.attribute("removed", llvm::json::Array(removed));
  }

  void printProblems(llvm::ArrayRef<const Problem *> alike) {
    json.attributeArray("files", [&] {
      for (const Problem *problem : alike)
        json.value(printable(problem->file));
    });
    json.attribute("fatal", alike.front()->fatal);
    text("consequence", consequenceOf(*alike.front()));
    text("message", alike.front()->message);
  }

  void printTargets() {
    const bool withToolkit = llvm::any_of(
        targets, [&](const Target &target) { return target.toolkit != targets.begin()->toolkit; });
    objects("targets", targets, [&](const Target &target) {
      text("label", labelOf(target, withToolkit));
      text("toolkit", target.toolkit);
    });
  }

  void printFinding(const Finding &finding) {
    text("check", finding.check);
    text("level", nameOf(finding.level));
    json.attribute("estimated", finding.evidence == Evidence::Estimated);
    json.attribute("known", finding.known);
    text("text", finding.message);
    text("fix", finding.fix.edits.empty() ? "" : finding.fix.title);
    printPlace(finding.location);
    objects("notes", finding.notes, [&](const Note &note) {
      text("text", note.message);
      text("place", placeOf(note.location, finding.location));
    });
  }

  void printAnnotation(const Annotation &annotation) {
    constexpr std::array kinds{"fact", "memory", "estimate"};
    text("kind", kinds.at(static_cast<size_t>(annotation.kind)));
    text("text", annotation.text);
    printPlace(annotation.location);
  }

  void printCurve(const Curve &curve) {
    json.attribute("threads", curve.threads);
    json.attribute("sharedUnknown", curve.sharedUnknown);
    json.attribute("blocks", llvm::json::Array(curve.blocks));
    json.attribute("percent", llvm::json::Array(curve.percent));
  }

  /// Without a known launch the reader picks one of the usual block sizes.
  void printCurves(const Kernel &kernel, const TargetFacts &facts) {
    std::vector<KernelLaunch> launches = knownLaunches(kernel, facts);
    json.attribute("launchKnown", !launches.empty());
    if (launches.empty())
      for (const unsigned threads : {64U, 128U, 256U, 512U, 1024U})
        launches.push_back({.threads = threads, .sharedUnknown = true});
    std::ranges::stable_sort(launches, {}, &KernelLaunch::threads);
    if (!hasKnownLimits(facts.target.arch))
      launches.clear();
    std::vector<size_t> numbers;
    for (const KernelLaunch &launch : launches)
      if (const size_t number = curves.numberOf(curveOf(facts, launch));
          !llvm::is_contained(numbers, number))
        numbers.push_back(number);
    json.attribute("curves", llvm::json::Array(numbers));
  }

  void printStatus(const Kernel &kernel, const TargetFacts &facts) {
    const auto found = changes.find({kernel.id, facts.target});
    if (found == changes.end())
      return;
    const Change &change = *found->second;
    text("status", nameOf(change.status));
    if (change.before && change.before->occupancy)
      json.attribute("percentBefore", change.before->occupancy->percent);
  }

  void printTarget(const Kernel &kernel, const TargetFacts &facts) {
    json.attribute("column", std::distance(targets.begin(), targets.find(facts.target)));
    printFigures(report, kernel, facts, json);
    json.attribute("spills", facts.spillBytes() > 0);
    printStatus(kernel, facts);
    printCurves(kernel, facts);
    json.attributeArray("annotations", [&] {
      for (const Annotation &annotation : annotationsOf(kernel, facts))
        json.value(annotations.numberOf(annotation));
    });
  }

  void printKernel(const Kernel &kernel) {

    text("name", kernel.id.uniqueLabel());
    text("signature", kernel.id.signature);
    text("source", kernel.id.source);
    text("place", isInProject(kernel.location) ? placeOf(kernel.location) : kernel.id.source);
    const auto [first, last] = extentOf(shownOf(kernel.location).lines, kernel.location.line);
    printPlace(kernel.location, first, last);
    json.attribute("findings", llvm::json::Array(findingsAbout[&kernel]));
    objects("targets", kernel.targets, [&](auto &facts) { printTarget(kernel, facts); });
  }

  const Report &report;
  llvm::json::OStream json;
  std::map<const Kernel *, std::vector<size_t>> findingsAbout;
  std::map<std::pair<KernelId, Target>, const Change *> changes;
  std::set<Target> targets;
  Pool<Curve> curves;
  Pool<Annotation> annotations;
  llvm::MapVector<std::string, Shown, std::map<std::string, unsigned>> files;
};

} // namespace

std::string htmlDataOf(const Report &report) {
  std::string data;
  llvm::raw_string_ostream out(data);
  DataPrinter(report, out).print();
  return data;
}

} // namespace cuspill
