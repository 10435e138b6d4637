#include "engine/BinaryNames.h"

#include "engine/DescribeCode.h"
#include "engine/Scheduler.h"
#include "support/Archive.h"
#include "support/FileKinds.h"
#include "support/Log.h"

#include <llvm/Support/FileSystem.h>

namespace cuspill {
namespace {

bool isNoNewerThan(const std::string &source, const std::string &binary) {
  llvm::sys::fs::file_status one;
  llvm::sys::fs::file_status other;
  return !logIfError(llvm::sys::fs::status(source, one), "no names from " + source) &&
         !logIfError(llvm::sys::fs::status(binary, other), "no names for " + binary) &&
         llvm::sys::fs::is_regular_file(one) &&
         one.getLastModificationTime() <= other.getLastModificationTime();
}

} // namespace

BinaryNames::Parsed BinaryNames::parse(const std::string &file, Arch arch) {
  if (!restricted) {
    Settings settings = context.settings;
    settings.trust = ConfigTrust::Restricted;
    settings.showProgress = false;
    restricted.emplace(std::move(settings));
  }
  Selection selection{.paths = {plan.inputs.absolute(file)},
                      .database = plan.selection.database,
                      .overrides = {.flags = plan.selection.overrides.flags,
                                    .archs = {arch},
                                    .nvccs = plan.selection.overrides.nvccs}};
  // A database names programs to run, so only one that the user has named is used.
  if (selection.database.path.empty() && !selection.overrides.flags)
    selection.overrides.flags.emplace();
  Plan own = select(*restricted, selection);
  own.units.resize(own.inputs.root == plan.inputs.root ? std::min<size_t>(own.units.size(), 1) : 0);
  Outline outline;
  std::map<std::string, std::vector<LocalVariable>> locals;
  for (const auto &outcomes :
       runJobs(*restricted, own, {.estimating = Estimating::Model, .measuring = Measuring::None})) {
    const JobOutcome &outcome = outcomes.front();
    if (!outcome.estimateFailure.empty())
      vlog("no names from {0}: {1}", file, outcome.estimateFailure);
    outline = unpack<Outline>(outcome.leftover.outline).value_or(Outline());
    if (outcome.result.estimated)
      for (const EstimatedKernel &kernel : *outcome.result.estimated)
        locals[KernelName::ofSymbol(kernel.symbol).name] = kernel.estimate.locals;
  }
  return {OutlineIndex(std::move(outline), {file}), std::move(locals)};
}

const BinaryNames::Parsed *BinaryNames::sourceOf(const SelectedBinary &binary, const Kernel &kernel,
                                                 Arch arch) {
  const std::string &file = kernel.location.file;
  if (depth.estimating == Estimating::None || !kernel.location.known() || kernel.location.library ||
      file.starts_with('/') || !(isSource(file) || isHeader(file)) ||
      !isNoNewerThan(plan.inputs.absolute(file), binary.path))
    return nullptr;
  auto known = parsed.find({file, arch});
  if (known == parsed.end())
    known = parsed.emplace(std::pair(file, arch), parse(file, arch)).first;
  return &known->second;
}

void BinaryNames::describe(const SelectedBinary &binary, BinaryReading &reading) {
  for (Kernel &kernel : reading.kernels)
    for (TargetFacts &facts : kernel.targets)
      if (const Parsed *source =
              facts.inMemory.empty() ? nullptr : sourceOf(binary, kernel, facts.target.arch))
        if (const auto locals = source->locals.find(kernel.id.name); locals != source->locals.end())
          facts.inMemory = confirmedVariables(facts.measured->frame, locals->second);
  for (const BinaryTrace &each : std::exchange(reading.traces, {})) {
    Kernel &kernel = reading.kernels[each.kernel];
    TargetFacts &facts = kernel.targets[each.target];
    const Parsed *source = each.tracedToPtx ? sourceOf(binary, kernel, facts.target.arch) : nullptr;
    const OutlineIndex none({}, {kernel.location.file});
    facts.measured->sass = describeCode(each.trace, source ? source->index : none,
                                        kernel.definition(), facts, {.listing = depth.listsSass});
  }
}

} // namespace cuspill
