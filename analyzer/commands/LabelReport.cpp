#include "commands/LabelReport.h"

#include "model/KernelLabels.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

bool isRemoved(const Change &change) { return change.status == Change::Status::Removed; }

/// Copies the kernels' labels to everything that refers to them.
void updateReferences(Report &report) {
  std::set<KernelId> ids;
  for (const Kernel &kernel : report.kernels)
    ids.insert(kernel.id);
  const auto update = [&](KernelId &id) {
    if (const auto found = ids.find(id); found != ids.end())
      id = *found;
  };
  for (Finding &finding : report.findings)
    llvm::for_each(finding.kernels, update);
  if (report.baseline)
    for (Change &change : report.baseline->changes)
      if (!isRemoved(change))
        update(change.kernel);
  if (report.suggestions)
    for (Suggestion &suggestion : *report.suggestions) {
      llvm::for_each(suggestion.kernels, update);
      for (Outcome &outcome : llvm::concat<Outcome>(suggestion.outcomes, suggestion.sideEffects))
        update(outcome.kernel);
    }
  for (Tried &tried : report.tried)
    update(tried.outcome.kernel);
  for (Sweep &sweep : report.sweeps)
    update(sweep.kernel);
}

std::string lineOf(const Kernel &kernel) {
  if (!kernel.variant.empty())
    return kernel.variant;
  return kernel.location.known() ? formatted("{0}:{1}", kernel.location.file, kernel.location.line)
                                 : kernel.location.file;
}

/// Takes the first kind of place that differs for all of them.
void addPlaces(llvm::ArrayRef<Kernel *> namesakes) {
  using Place = std::string (*)(const Kernel &);
  const Place both = [](const Kernel &kernel) {
    return kernel.location.file == kernel.id.source || !kernel.location.known()
               ? lineOf(kernel)
               : lineOf(kernel) + " in " + kernel.id.source;
  };
  const Place source = [](const Kernel &kernel) { return kernel.id.source; };
  for (const Place place : {&lineOf, source, both}) {
    std::map<std::string, unsigned> counts;
    for (Kernel *kernel : namesakes) {
      kernel->id.place = place(*kernel);
      if (const unsigned count = ++counts[kernel->id.place]; count > 1)
        kernel->id.place += formatted(" #{0}", count);
    }
    if (counts.size() == namesakes.size() || !namesakes.front()->variant.empty())
      return;
  }
}

} // namespace

void labelAcrossCompiles(Report &report) {
  std::vector<KernelId *> ids;
  std::vector<LabelSource> sources;
  std::map<KernelId, std::string> worded;
  for (Kernel &kernel : report.kernels) {
    ids.push_back(&kernel.id);
    sources.push_back({kernel.id.name, &kernel.origin});
    worded[kernel.id] = kernel.id.shortLabel();
    kernel.id.family = kernel.familyName();
  }
  if (report.baseline)
    for (Change &change : report.baseline->changes)
      if (isRemoved(change) && change.kernel.label.empty()) {
        ids.push_back(&change.kernel);
        sources.push_back({change.kernel.name});
      }
  for (const auto [id, label] : llvm::zip(ids, labelsOf(sources)))
    id->label = label;
  updateReferences(report);
  for (Finding &finding : report.findings) {
    const KernelId &kernel = finding.kernels.front();
    const auto reword = [&](std::string &message) {
      message = replaceAll(message, "'" + worded[kernel] + "'", "'" + kernel.label + "'");
    };
    reword(finding.message);
    for (Note &note : finding.notes)
      reword(note.message);
  }
}

void tellNamesakesApart(Report &report) {
  std::map<std::string, std::vector<Kernel *>> byLabel;
  for (Kernel &kernel : report.kernels)
    byLabel[kernel.id.label].push_back(&kernel);
  for (const auto &namesakes : llvm::make_second_range(byLabel))
    if (namesakes.size() > 1)
      addPlaces(namesakes);
  updateReferences(report);
}

} // namespace cuspill
