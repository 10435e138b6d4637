#include "report/ShardFile.h"

#include "report/SassListing.h"
#include "report/ShardSchema.h"
#include "support/Files.h"

#include <filesystem>

namespace cuspill {

namespace {

namespace json = llvm::json;

constexpr int formatVersion = 1;

/// Translates between kernel ids and the way in which a file refers to a kernel.
class Namesakes {
public:
  explicit Namesakes(llvm::ArrayRef<Kernel> kernels) {
    for (const Kernel &kernel : kernels)
      byName[{kernel.id.source, kernel.id.name}].push_back(&kernel);
  }

  Namesake positionOf(const KernelId &id) const {
    const auto all = of(id.source, id.name);
    const auto *found = llvm::find_if(all, [&](const Kernel *kernel) { return kernel->id == id; });
    return all.size() < 2 || found == all.end() ? Namesake() : Namesake(found - all.begin());
  }

  /// Without a position, returns the same-named kernel that fits best. Null if there is no such
  /// kernel.
  const Kernel *find(StringRef source, StringRef name, Namesake position, const auto &fit) const {
    const auto all = of(source, name);
    if (position.value_or(0) >= all.size())
      return nullptr;
    return position ? all[*position]
                    : std::ranges::max(all, {}, [&](const Kernel *kernel) { return fit(*kernel); });
  }

private:
  llvm::ArrayRef<const Kernel *> of(StringRef source, StringRef name) const {
    const auto found = byName.find({source, name});
    if (found == byName.end())
      return {};
    return found->second;
  }

  std::map<std::pair<StringRef, StringRef>, std::vector<const Kernel *>> byName;
};

bool hasLine(const TargetFacts &facts, const Location &place) {
  const auto isThere = [&](const auto &thing) { return thing.location.sameLine(place); };
  if (isThere(facts.bounds) || llvm::any_of(facts.inMemory, isThere))
    return true;
  if (facts.estimate && llvm::any_of(facts.estimate->causes, isThere))
    return true;
  if (!facts.measured)
    return false;
  const auto lines = facts.measured->sourceLines.find(place.file);
  return lines != facts.measured->sourceLines.end() &&
         llvm::binary_search(lines->second, place.line);
}

/// Scores how likely the finding is to be about this kernel; higher is likelier. It is needed only
/// for files that do not store the position among same-named kernels.
std::tuple<bool, bool, bool, bool, unsigned> closeness(const Kernel &kernel,
                                                       const Finding &finding) {
  const Location &place = finding.location;
  const auto atKernel = [&](const auto &said) { return said.location.sameLine(kernel.location); };
  // Overloads may share a line of a header. The finding is then likelier for the worse one.
  unsigned memory = 0;
  for (const TargetFacts &facts : kernel.targets)
    memory += facts.measured ? facts.spillBytes() + facts.measured->stackBytes : 0;
  return {atKernel(finding) || llvm::any_of(kernel.launches,
                                            [&](const KernelLaunch &launch) {
                                              return launch.location.sameLine(place);
                                            }),
          llvm::any_of(finding.notes, atKernel),
          llvm::any_of(kernel.targets, [&](auto &facts) { return hasLine(facts, place); }),
          place.file == kernel.location.file || place.file == kernel.id.source, memory};
}

const TargetFacts *factsAfter(const Change &change, const Kernel &kernel) {
  const auto found = llvm::find_if(kernel.targets, [&](const TargetFacts &facts) {
    return facts.target == change.target && facts.measured &&
           change.after->figures == *facts.measured;
  });
  return found == kernel.targets.end() ? nullptr : &*found;
}

StoredReport toStored(const Report &report) {
  const Shard &shard = *report.shard;
  const Namesakes namesakes(shard.kernels);
  // The root is relative, because the merge may run in another checkout.
  StoredReport stored{.root =
                          std::filesystem::path(report.root).lexically_relative(currentFolder()),
                      .files = report.files,
                      .problems = report.problems,
                      .notices = report.notices,
                      .shard = {{.index = shard.index,
                                 .count = shard.count,
                                 .run = shard.run,
                                 .showKnown = shard.showKnown,
                                 .movedHere = shard.movedHere,
                                 .tree = shard.tree}}};
  const std::set<const TargetFacts *> listed = withRoomForListings(shard.kernels);
  for (const Kernel &kernel : shard.kernels) {
    StoredKernel &copy =
        stored.shard.kernels.emplace_back(StoredKernel{{.id = kernel.id,
                                                        .location = kernel.location,
                                                        .flags = kernel.flags,
                                                        .launches = kernel.launches,
                                                        .origin = kernel.origin,
                                                        .launcher = kernel.launcher}});
    for (const TargetFacts &facts : kernel.targets) {
      const Comparison *comparison = report.comparisonOf(kernel, facts);
      copy.targets.push_back({facts, comparison ? std::optional(*comparison) : std::nullopt});
      if (facts.machineCode() != nullptr && !listed.contains(&facts))
        copy.targets.back().facts.measured->sass->listing.clear();
    }
  }
  for (const Finding &finding : shard.findings) {
    const KernelId &kernel = finding.kernels.front();
    stored.shard.findings.push_back(
        {finding, kernel.source, {kernel.name}, namesakes.positionOf(kernel)});
  }
  if (report.baseline) {
    stored.baseline = {.name = report.baseline->name,
                       .isRevision = report.baseline->kind == BaselineKind::Revision,
                       .coverage = report.baseline->coverage,
                       .hunks = report.baseline->hunks};
    for (const Change &change : report.baseline->changes)
      stored.baseline->changes.push_back(
          {change, change.after ? namesakes.positionOf(change.kernel) : Namesake()});
  }
  return stored;
}

Error addChanges(std::vector<StoredChange> changes, const Namesakes &namesakes, Diff &diff) {
  for (auto &[change, namesake] : changes) {
    if (change.after) {
      const Kernel *kernel =
          namesakes.find(change.kernel.source, change.kernel.name, namesake,
                         [&](const Kernel &each) { return factsAfter(change, each) != nullptr; });
      const TargetFacts *facts = kernel ? factsAfter(change, *kernel) : nullptr;
      if (facts == nullptr)
        return failure("a change is of the unknown kernel '{0}'", change.kernel.name);
      change.kernel = kernel->id;
      change.after->abiSaveBytes = facts->abiSaveBytes();
    }
    if (change.formerName && change.formerLabel.empty() && !hasLambda(*change.formerName))
      change.formerLabel = shortened(*change.formerName); // Release 0.1.0 stored no label.
    diff.changes.push_back(std::move(change));
  }
  return Error::success();
}

Expected<Report> fromStored(StoredReport stored) {
  Report report{.root = resolvePath(stored.root),
                .files = stored.files,
                .problems = std::move(stored.problems),
                .notices = std::move(stored.notices),
                .shard = std::move(stored.shard.shard)};
  if (stored.baseline)
    report.baseline = {.kind = stored.baseline->isRevision ? BaselineKind::Revision
                                                           : BaselineKind::File,
                       .name = stored.baseline->name,
                       .coverage = stored.baseline->coverage,
                       .hunks = stored.baseline->hunks};
  std::vector<Kernel> &kernels = report.shard->kernels;
  for (auto &[kernel, targets] : stored.shard.kernels) {
    kernel.id.index = kernels.size(); // A source is in one shard only, so this makes the id unique.
    for (auto &[facts, comparison] : targets) {
      if (comparison && report.baseline)
        report.baseline->comparisons[kernel.id][facts.target] = std::move(*comparison);
      kernel.targets.push_back(std::move(facts));
    }
    kernels.push_back(std::move(kernel));
  }

  const Namesakes namesakes(kernels);
  for (auto &[finding, source, names, namesake] : stored.shard.findings) {
    const Kernel *kernel = namesakes.find(source, names.front(), namesake, [&](const Kernel &each) {
      return closeness(each, finding);
    });
    if (kernel == nullptr)
      return failure("a finding is about the unknown kernel '{0}'", names.front());
    finding.kernels = {kernel->id};
    report.shard->findings.push_back(std::move(finding));
  }
  if (stored.baseline)
    if (Error error = addChanges(std::move(stored.baseline->changes), namesakes, *report.baseline))
      return error;
  return report;
}

} // namespace

void printShardState(const Report &report, json::OStream &json) {
  json.attribute("index", report.shard->index);
  json.attribute("count", report.shard->count);
  json.attributeBegin("state");
  json.rawValue(formatted("{0}", encode(toStored(report))));
  json.attributeEnd();
}

Expected<Report> readShard(const std::string &path) {
  auto text = readText(path);
  if (!text)
    return text.takeError();
  auto document = json::parse(*text);
  if (!document)
    return failure("{0} is not valid JSON {1}; run its shard again", path,
                   llvm::toString(document.takeError()));
  const json::Object *result = document->getAsObject();
  if (result == nullptr || !result->getInteger("version"))
    return failure("{0} is not a JSON result of cuspill", path);
  if (result->getInteger("version") != formatVersion)
    return failure("{0} has version {1}, which needs a newer cuspill", path,
                   *result->getInteger("version"));
  const json::Object *shard = result->getObject("shard");
  if (shard == nullptr)
    return failure("{0} is no shard; write each with 'cuspill check --shard I/N --format json'",
                   path);
  const json::Value *state = shard->get("state");
  auto stored = state ? decodeReport(*state) : failure("it has no state");
  auto report = stored ? fromStored(std::move(*stored)) : stored.takeError();
  if (!report)
    return failure("{0} is damaged; run its shard again ({1})", path,
                   llvm::toString(report.takeError()));
  return report;
}

} // namespace cuspill
