#include "commands/Commands.h"

#include "artifacts/Formats.h"
#include "baseline/Compare.h"
#include "baseline/Records.h"
#include "checks/Rules.h"
#include "checks/RunChecks.h"
#include "commands/MakeReport.h"
#include "commands/StoredKernels.h"
#include "engine/Analysis.h"
#include "project/ConfigTree.h"

namespace cuspill {
namespace {

/// OLD or NEW.
struct Side {
  /// Absolute.
  std::string path;
  Plan plan;
  Results results;
  /// As in StoredKernels.
  std::optional<Baseline> records;
  bool stored = false;

  bool isResult() const { return stored && !records; }
};

/// The configuration is that of the current folder's project, since the file may be anywhere.
void load(const Context &context, Side &side) {
  Results &results = side.results;
  results.root = rootFor({});
  results.sources = Sources(results.root);
  results.sources.readOnlyCode();
  results.remarks = Remarks(results.root);
  auto text = readText(side.path);
  auto stored = text ? parseStoredKernels(*text, side.path) : text.takeError();
  if (!stored) {
    results.remarks.addProblem(side.path, Problem::Step::Input, llvm::toString(stored.takeError()));
    return;
  }
  results.kernels = std::move(stored->kernels);
  side.records = std::move(stored->records);
  if (const auto &archs = side.plan.selection.overrides.archs; !archs.empty()) {
    for (Kernel &kernel : results.kernels)
      llvm::erase_if(kernel.targets, [&](const TargetFacts &facts) {
        return std::ranges::count(archs, facts.target.arch.number, &Arch::number) == 0;
      });
    llvm::erase_if(results.kernels, [](const Kernel &kernel) { return kernel.targets.empty(); });
  }
  ConfigTree configs(results.root, {}, context.settings.checkNames, results.remarks);
  for (const Kernel &kernel : results.kernels)
    if (results.analysedSources.insert(kernel.id.source).second)
      if (auto config = configs.configFor(kernel.id.source))
        side.plan.configs.set(kernel.id.source, std::move(config));
  for (const std::string &source : stored->failedSources) {
    results.analysedSources.erase(source);
    results.remarks.addProblem(side.path, Problem::Step::Input,
                               formatted("the run that wrote it could not analyse {0}", source));
    results.omissions.insert({Omission::Reason::FailsNow, source});
  }
}

Side sideOf(const Context &context, Selection selection, const std::string &path,
            const Depth &depth) {
  selection.paths.clear();
  selection.baseline = {};
  selection.scope = KernelScope::WholeSources;
  Side side{.path = resolveFolderOf(path),
            .plan = {.selection = selection},
            .stored = !isFolder(path) && formatOfFile(path) == BinaryFormat::None};
  if (side.stored) {
    load(context, side);
  } else {
    (isFolder(path) ? selection.binaryFolders : selection.paths).push_back(path);
    side.plan = select(context, selection);
    side.results = analyze(context, side.plan, depth);
  }
  if (side.results.kernels.empty() && side.results.remarks.problems.empty())
    side.results.remarks.addProblem(side.path, Problem::Step::Input,
                                    "it has no measured kernel to compare");
  return side;
}

std::set<std::string> fingerprintsOf(const Results &results) {
  std::set<std::string> all;
  for (const Kernel &kernel : results.kernels)
    for (const TargetFacts &facts : kernel.targets)
      all.insert(facts.measured->code.fingerprint);
  return all;
}

bool hasChangedSpillWithLines(const Results &results, const std::set<std::string> &unchanged) {
  return llvm::any_of(results.kernels, [&](const Kernel &kernel) {
    return llvm::any_of(kernel.targets, [&](const TargetFacts &facts) {
      return !facts.measured->spillLines.empty() &&
             !unchanged.contains(facts.measured->code.fingerprint);
    });
  });
}

/// The name that NEW has for one of OLD's files, or would have.
std::string counterpartOf(const std::string &source, const Side &old, const Side &now) {
  if (old.stored || now.stored || isFolder(old.path) != isFolder(now.path))
    return source;
  if (!isFolder(old.path))
    return relativeTo(now.path, now.results.root);
  return relativeTo(
      rebased(joinPath(old.results.root, source), resolvePath(old.path), resolvePath(now.path)),
      now.results.root);
}

/// A build that has gone from sm_90 to sm_90a, or back, is still for the same GPU.
void alignGpus(Reference &reference, const Side &now) {
  std::set<Target> built;
  for (const Kernel &kernel : now.results.kernels)
    for (const TargetFacts &facts : kernel.targets)
      built.insert(facts.target);
  std::vector<Target *> recorded;
  std::set<Arch> had;
  for (UnitRecord &unit : reference.records)
    for (KernelRecord &kernel : unit.kernels)
      for (TargetRecord &record : kernel.targets) {
        recorded.push_back(&record.target);
        had.insert(record.target.arch);
      }
  std::set<Arch> dropped;
  for (Target *target : recorded) {
    if (llvm::any_of(built, [&](const Target &other) { return other.arch == target->arch; }))
      continue;
    const auto successor = llvm::find_if(built, [&](const Target &other) {
      return other.arch.number == target->arch.number && !had.contains(other.arch);
    });
    if (successor == built.end())
      dropped.insert(target->arch);
    else
      *target = {successor->arch, successor->ptx, target->jit, target->toolkit};
  }
  if (!dropped.empty() && now.plan.selection.overrides.archs.empty())
    reference.remarks.addNotice(
        formatted("only {0} has code for {1}, so that is not compared", reference.name,
                  listed(namesOf(std::vector(dropped.begin(), dropped.end())))));
}

Reference referenceOf(const Side &old, const Side &now, std::string name) {
  Reference reference{BaselineKind::Build, std::move(name),
                      old.records ? *old.records : baselineOf(old.results.kernels)};
  reference.remarks = Remarks(now.results.root);
  for (const Problem &problem : old.results.remarks.problems)
    reference.remarks.addProblem(joinPath(old.results.root, problem.file), Problem::Step::Baseline,
                                 problem.message);
  for (const Omission &omission : old.results.omissions)
    if (omission.reason == Omission::Reason::FailsNow)
      reference.incomparable.insert(counterpartOf(omission.source, old, now));
  for (UnitRecord &unit : reference.records) {
    const std::string former = std::exchange(unit.source, counterpartOf(unit.source, old, now));
    for (KernelRecord &kernel : unit.kernels) {
      if (kernel.file.starts_with(former))
        kernel.file.replace(0, former.size(), unit.source);
      for (TargetRecord &record : kernel.targets)
        record.figures.barriers *= now.isResult() ? 0 : 1;
    }
    if (!now.results.analysedSources.contains(unit.source) &&
        !now.results.omissions.contains({Omission::Reason::FailsNow, unit.source}) &&
        !now.results.omissions.contains({Omission::Reason::Excluded, unit.source}))
      reference.deletedSources.insert(unit.source);
  }
  // A file that cannot be read may have any of the kernels that seem to be gone.
  if (now.results.remarks.problems.empty())
    reference.selectedDeletedSources = reference.deletedSources;
  if (now.stored || old.isResult())
    reference.remarks.addNotice("the figures are stored ones, so compiler warnings, variables in "
                                "memory and spills in loops are not compared");
  alignGpus(reference, now);
  return reference;
}

/// A JSON result has no barriers, so the other side's must not count as a change.
void dropBarriers(Results &results) {
  for (Kernel &kernel : results.kernels)
    for (TargetFacts &facts : kernel.targets)
      facts.measured->barriers = 0;
}

} // namespace

ExitStatus runDiff(const Context &context, const Invocation &invocation) {
  const CheckRequest &request = invocation.request;
  const Strings &paths = request.selection.paths;
  // The SASS is read only of the kernels whose code has changed.
  const Depth shallow{.estimating = Estimating::None, .readsSass = false};
  Side old = sideOf(context, request.selection, paths.front(), shallow);
  Depth depth = request.depth;
  if (!request.showKnown)
    depth.unchangedCode = fingerprintsOf(old.results);
  Side now = sideOf(context, request.selection, paths.back(), depth);
  if (auto unchanged = fingerprintsOf(now.results);
      hasChangedSpillWithLines(old.results, unchanged))
    old.results = analyze(context, old.plan,
                          {.estimating = Estimating::None, .unchangedCode = std::move(unchanged)});
  if (old.isResult())
    dropBarriers(now.results);

  Reference reference = referenceOf(old, now, paths.front());
  if (old.results.kernels.empty() || now.results.kernels.empty()) {
    now.results.kernels.clear();
    now.results.analysedSources.clear();
    reference.kind = BaselineKind::None;
    reference.remarks.notices.clear();
  }
  Diff diff = compare(reference, now.results, now.plan.configs);
  if (diff.kind != BaselineKind::None && diff.comparisons.empty())
    diff.remarks.addProblem(paths.back(), Problem::Step::Baseline,
                            "none of its kernels could be compared with " + paths.front());
  Findings findings = runChecks(now.results, diff, now.plan.configs);
  if (now.stored) // The other checks need more than is stored.
    llvm::erase_if(findings,
                   [](const Finding &finding) { return finding.check != regressionCheck; });
  return render(summarize(joinStages(std::move(now.results), std::move(diff), std::move(findings),
                                     std::nullopt),
                          request.showKnown),
                invocation.output);
}

} // namespace cuspill
