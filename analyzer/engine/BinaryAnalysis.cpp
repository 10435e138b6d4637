#include "engine/BinaryAnalysis.h"

#include "engine/ApplyConfig.h"
#include "engine/BinaryNames.h"
#include "model/KernelLabels.h"
#include "support/Log.h"
#include "support/Parallel.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace cuspill {
namespace {

/// A large file is read by all threads at once, and the small ones by one thread each.
std::vector<BinaryReading> readAll(const Context &context, const Plan &plan, const Depth &depth) {
  constexpr uint64_t largeBytes = uint64_t{8} << 20;
  std::vector<BinaryReading> readings(plan.binaries.size());
  std::vector<size_t> small;
  for (const auto [at, binary] : llvm::enumerate(plan.binaries)) {
    uint64_t size = 0;
    logIfError(llvm::sys::fs::file_size(binary.path, size),
               "cannot tell the size of " + binary.path);
    if (size >= largeBytes || plan.binaries.size() == 1)
      readings[at] = readBinary(context, plan, depth, binary, context.settings.jobs);
    else
      small.push_back(at);
  }
  forEachInParallel(small.size(), context.settings.jobs, [&](size_t at) {
    readings[small[at]] = readBinary(context, plan, depth, plan.binaries[small[at]], 1);
  });
  return readings;
}

std::string archList(const auto &archs) {
  return listed(namesOf(std::vector<Arch>(archs.begin(), archs.end())));
}

std::string codeOf(const BinaryContents &contents) {
  Strings ptx;
  llvm::transform(contents.ptx, std::back_inserter(ptx), std::mem_fn(&Arch::virtualName));
  return formatted("{0}, and {1}",
                   contents.machineCode.empty()
                       ? "no machine code"
                       : "machine code for " + archList(contents.machineCode),
                   ptx.empty() ? "no PTX" : "PTX for " + listed(ptx));
}

std::string coverageOf(const BinaryContents &contents) {
  Strings parts{codeOf(contents)};
  if (!contents.onlyJit.empty())
    parts.push_back("it runs only through the JIT on " + archList(contents.onlyJit));
  if (!contents.unsupported.empty())
    parts.push_back("it cannot run on " + archList(contents.unsupported));
  if (!contents.partial.empty())
    parts.push_back("some of its modules have no code for " + archList(contents.partial));
  return llvm::join(parts, "; ");
}

bool anyMeasurement(const BinaryReading &reading,
                    llvm::function_ref<bool(const Measurement &)> holds) {
  return llvm::any_of(reading.kernels, [&](const Kernel &kernel) {
    return llvm::any_of(kernel.targets,
                        [&](const TargetFacts &facts) { return holds(*facts.measured); });
  });
}

/// What there is to say of a file, as the words after its name.
Strings remarksOn(const SelectedBinary &binary, const BinaryReading &reading) {
  Strings remarks;
  const auto hasStage = [&](Stage stage) {
    return anyMeasurement(reading, [&](const Measurement &each) { return each.stage == stage; });
  };
  if (reading.hasLtoIr)
    remarks.emplace_back("it has LTO-IR, which is not checked, because only the device link turns "
                         "that into machine code; check the linked file");
  else if (binary.folder.empty() && reading.contents.native.empty() && reading.kernels.empty() &&
           reading.contents.ptx.empty() && reading.problems.empty() && reading.notices.empty())
    remarks.emplace_back(reading.hasDeviceCode ? "it has device code, but no kernel"
                                               : "it has no device code");
  if (reading.kernels.empty())
    return remarks;
  if (hasStage(Stage::BeforeLink))
    remarks.emplace_back("it has relocatable code, whose figures are marked 'before-link' and "
                         "leave out the callees in other objects; check the linked file");
  if (reading.hasFatbin && hasStage(Stage::Final))
    remarks.push_back("it has " + coverageOf(reading.contents));
  if (anyMeasurement(reading,
                     [](auto &each) { return each.frameUnknown && !each.budgets.empty(); }))
    remarks.emplace_back("it uses setmaxnreg, and whether the counts add up is checked only with "
                         "-lineinfo and the PTX");
  if (hasStage(Stage::Debug))
    remarks.emplace_back(
        "it has unoptimised code (-G), whose figures are marked 'debug' and get no "
        "findings; check a release build");
  if (anyMeasurement(reading, std::mem_fn(&Measurement::spillsUnknown)))
    remarks.emplace_back("where a kernel has a stack and its spill is shown as '?', it may spill; "
                         "only cubins of CUDA 12.8 or later, for sm_70 or later, record that");
  return remarks;
}

class Collector {
public:
  Collector(Results results, const Context &context, const Plan &plan, const Depth &depth)
      : results(std::move(results)), plan(plan), names(context, plan, depth) {}

  void add(const SelectedBinary &binary, BinaryReading reading) {
    noteLackedTargets(binary, reading);
    for (std::string &remark : remarksOn(binary, reading))
      filesByRemark[std::move(remark)].push_back(binary.source);
    for (const std::string &notice : reading.notices)
      results.remarks.addNotice(notice);
    addProblems(binary, reading.problems);
    if (reading.hasLtoIr && reading.kernels.empty() && binary.folder.empty() && plan.records())
      results.remarks.addProblem(binary.source, Problem::Step::Measure,
                                 "LTO-IR has no figures to record or to compare");
    if (reading.hasLtoIr)
      results.omissions.insert({Omission::Reason::FailsNow, binary.source});
    hasResult[binary.folder] |= !reading.kernels.empty() || !reading.problems.empty();
    if (reading.kernels.empty())
      return;
    if (reading.problems.empty())
      results.analysedSources.insert(binary.source);
    names.describe(binary, reading);
    for (Kernel &kernel : reading.kernels) {
      std::ranges::stable_sort(kernel.targets, {}, &TargetFacts::target);
      kernel.targets.shrink_to_fit();
      if (kernel.launcher.known())
        kernel.id.label = plainLabelOf(kernel.origin.callable);
    }
    std::ranges::move(
        configured(std::move(reading.kernels), plan.configs.of(binary.source), results),
        std::back_inserter(results.kernels));
    results.binaries.push_back(std::move(reading.contents));
  }

  Results finish() {
    for (const auto &[remark, files] : filesByRemark)
      results.remarks.addNotice(
          formatted("{0}{1}: {2}", files.front(),
                    files.size() == 1
                        ? ""
                        : ", like " + counted(static_cast<int64_t>(files.size()) - 1, "other file"),
                    remark));
    for (const auto &[folder, found] : hasResult)
      if (!found && !folder.empty())
        results.remarks.addProblem(folder, Problem::Step::Input,
                                   "no file in this folder has device code with a kernel to check");
    return std::move(results);
  }

private:
  /// A folder may have files for other GPUs, but a file that was named must have what is asked for.
  void noteLackedTargets(const SelectedBinary &binary, BinaryReading &reading) {
    Strings lacks;
    if (!reading.lackedArchs.empty())
      lacks.push_back(formatted("there is nothing to check for {0}; the file has {1}",
                                archList(reading.lackedArchs), codeOf(reading.contents)));
    if (!reading.lackedJit.empty())
      lacks.push_back(formatted("there is no PTX that {0} can assemble; the file has {1}",
                                archList(reading.lackedJit), codeOf(reading.contents)));
    for (std::string &lack : lacks)
      if (binary.folder.empty())
        results.remarks.addProblem(binary.source, Problem::Step::Measure, std::move(lack));
      else
        filesByRemark[std::move(lack)].push_back(binary.source);
  }

  void addProblems(const SelectedBinary &binary, llvm::ArrayRef<std::string> problems) {
    constexpr size_t mostProblems = 5;
    for (const std::string &problem : problems.take_front(mostProblems))
      results.remarks.addProblem(binary.source, Problem::Step::Input, problem);
    if (problems.size() > mostProblems)
      results.remarks.addProblem(
          binary.source, Problem::Step::Input,
          formatted("{0} more of its parts cannot be read", problems.size() - mostProblems));
    if (!problems.empty())
      results.omissions.insert({Omission::Reason::FailsNow, binary.source});
  }

  Results results;
  const Plan &plan;
  BinaryNames names;
  std::map<std::string, Strings> filesByRemark;
  /// By folder.
  std::map<std::string, bool> hasResult;
};

} // namespace

Results withBinaries(Results results, const Context &context, const Plan &plan,
                     const Depth &depth) {
  if (plan.binaries.empty())
    return results;
  if (depth.measuring == Measuring::None) {
    for (const SelectedBinary &binary : plan.binaries)
      results.remarks.addProblem(binary.folder.empty() ? binary.path : binary.folder,
                                 Problem::Step::Input,
                                 "an estimate needs the source; leave out --estimate-only");
    return results;
  }
  const PhaseTimer timer("reading " +
                         counted(static_cast<int64_t>(plan.binaries.size()), "compiled file"));
  results.sources.readOnlyCode();
  Collector collector(std::move(results), context, plan, depth);
  for (auto [binary, reading] : llvm::zip(plan.binaries, readAll(context, plan, depth)))
    collector.add(binary, std::move(reading));
  return collector.finish();
}

} // namespace cuspill
