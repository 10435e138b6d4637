#include "suggest/Suggest.h"

#include "binary/PtxasLog.h"
#include "compile/Compile.h"
#include "suggest/Patch.h"
#include "suggest/Search.h"
#include "support/Parallel.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Support/FileSystem.h>

namespace cuspill {
namespace {

bool belongsTo(const Kernel &kernel, const Unit &unit) {
  return kernel.source == unit.source && kernel.flags == unit.command().codeFlags;
}

void liftOn(const Job &job, const std::map<std::string, Measurement *> &capped,
            const Cache &cache) {
  const auto compilation = llvm::expectedToOptional(compile(job, cache));
  const auto log =
      compilation ? llvm::expectedToOptional(readPtxasLog(compilation->log)) : std::nullopt;
  Strings symbols;
  for (const LoggedKernel &kernel : log.value_or(PtxasLog{}).kernels)
    if (capped.contains(KernelName::ofSymbol(kernel.symbol).signature))
      symbols.push_back(kernel.symbol);
  if (symbols.empty())
    return;
  // ptxas refuses some kernels without their bounds, such as those that use setmaxnreg.
  if (const auto lifted = llvm::expectedToOptional(underCap(job, *compilation, symbols, 0, cache)))
    for (const LoggedKernel &kernel :
         llvm::expectedToOptional(readPtxasLog(lifted->log)).value_or(PtxasLog{}).kernels)
      if (const auto found = capped.find(KernelName::ofSymbol(kernel.symbol).signature);
          found != capped.end())
        found->second->uncappedRegisters = kernel.figures.registers;
}

Burden worstBurden(const Kernel &kernel, const SearchGoal &goal) {
  Burden worst;
  for (const TargetFacts &facts : kernel.targets)
    if (facts.verdict() != nullptr)
      worst = std::max(worst, burdenOf(kernel, facts, goal));
  return worst;
}

bool isSubject(const Kernel &kernel, const Unit &unit, llvm::ArrayRef<Finding> findings,
               const RunOptions &options) {
  const Burden burden = worstBurden(kernel, *options.suggest);
  const bool elsewhere =
      !unit.headers.empty() && llvm::none_of(unit.headers, [&](StringRef header) {
        return isWithin(kernel.location.file, header);
      });
  if (!isChosen(kernel, options) || burden.registers == 0 || kernel.location.library ||
      (elsewhere && options.kernel.empty()))
    return false;
  if (options.suggest->maxRegisters != 0)
    return burden.excessRegisters > 0 ||
           llvm::any_of(kernel.targets, [](auto &facts) { return facts.spillBytes() > 0; });
  return !options.kernel.empty() || llvm::any_of(findings, [&](const Finding &finding) {
    return finding.source == kernel.source && finding.kernels.front() == kernel.id.name &&
           (!finding.known || options.showKnown);
  });
}

std::string nothingHelps(const Kernel &kernel, const SearchResult &result, const SearchGoal &goal) {
  const std::string what = goal.maxRegisters == 0
                               ? formatted("helps '{0}'", shortened(kernel.id.name))
                               : formatted("brings '{0}' to {1} registers without a spill",
                                           shortened(kernel.id.name), goal.maxRegisters);
  if (result.candidates == 0)
    return "no known kind of change " + what;
  return formatted("no change {0}: {1} of {2} were tried, in {3}{4}", what, result.tried,
                   counted(result.candidates, "candidate"), counted(result.compiles, "compile"),
                   result.tried < result.candidates ? "; --budget allows more" : "");
}

/// They were each measured alone, so two that touch one kernel are not made together.
std::vector<unsigned> safestForEach(llvm::ArrayRef<Suggestion> suggestions) {
  std::vector<unsigned> numbers;
  std::vector<Fix::Edit> edits;
  std::set<std::string> touched;
  for (const auto [at, suggestion] : llvm::enumerate(suggestions)) {
    std::vector<Fix::Edit> more = edits;
    llvm::append_range(more, suggestion.rewrite.fix.edits);
    Strings kernels = suggestion.kernels;
    for (const Outcome &outcome : suggestion.sideEffects)
      kernels.push_back(outcome.kernel);
    if (suggestion.rewrite.effect != Effect::KeepsMeaning || !suggestion.rewrite.flags.empty() ||
        !areDisjoint(more) ||
        llvm::any_of(kernels, [&](const std::string &name) { return touched.contains(name); }))
      continue;
    touched.insert(kernels.begin(), kernels.end());
    edits = std::move(more);
    numbers.push_back(at + 1);
  }
  return numbers;
}

std::map<Location, std::pair<const Kernel *, const Unit *>>
worstOfEachDefinition(llvm::ArrayRef<Unit> units, llvm::ArrayRef<Kernel> kernels,
                      llvm::ArrayRef<Finding> findings, const RunOptions &options) {
  const SearchGoal &goal = *options.suggest;
  std::map<Location, std::pair<const Kernel *, const Unit *>> definitions;
  for (const Unit &unit : units)
    for (const Kernel &kernel : kernels)
      if (belongsTo(kernel, unit) && isSubject(kernel, unit, findings, options))
        if (auto &worst = definitions[kernel.location];
            !worst.first || worstBurden(kernel, goal) > worstBurden(*worst.first, goal))
          worst = {&kernel, &unit};
  return definitions;
}

} // namespace

bool isChosen(const Kernel &kernel, const RunOptions &options) {
  return options.kernel.empty() || matchesKernel(options.kernel, kernel.id.name);
}

void liftCaps(llvm::ArrayRef<Unit> units, std::vector<Kernel> &kernels, const RunOptions &options,
              const Cache &cache) {
  llvm::MapVector<const Job *, std::map<std::string, Measurement *>> capped;
  for (const Unit &unit : units)
    for (Kernel &kernel : kernels)
      for (TargetFacts &facts : kernel.targets)
        if (belongsTo(kernel, unit) && isChosen(kernel, options) && facts.verdict() &&
            facts.cap.origin != RegisterCap::Origin::Architecture)
          if (const auto job = std::ranges::find(unit.jobs, facts.target, &Job::target);
              job != unit.jobs.end())
            capped[&*job][kernel.id.signature] = &*facts.measured;
  const auto work = capped.takeVector();
  forEachInParallel(work.size(), options.jobs,
                    [&](size_t at) { liftOn(*work[at].first, work[at].second, cache); });
}

std::vector<Suggestion> suggestFor(llvm::ArrayRef<Unit> units, llvm::ArrayRef<Kernel> kernels,
                                   llvm::ArrayRef<Finding> findings, const RunOptions &options,
                                   const Cache &cache, Project &project) {
  const SearchGoal &goal = *options.suggest;
  const auto definitions = worstOfEachDefinition(units, kernels, findings, options);
  if (definitions.empty() && !kernels.empty() && goal.maxRegisters != 0)
    project.addNotice(formatted("every kernel is within {0} registers already, with no spill",
                                goal.maxRegisters));
  else if (definitions.empty() && !kernels.empty() && options.kernel.empty() && findings.empty())
    project.addNotice(
        "no kernel has a finding; name one with --kernel, or a goal with --max-registers");
  std::vector<Suggestion> suggestions;
  size_t done = 0;
  for (const auto &[kernel, unit] : llvm::make_second_range(definitions)) {
    auto subject = Subject::read(unit->jobs, cache);
    if (!subject) {
      project.addProblem(unit->source, Problem::Step::Measure,
                         "cannot be tried with changes: " + llvm::toString(subject.takeError()));
      continue;
    }
    std::vector<const Kernel *> neighbours;
    for (const Kernel &other : kernels)
      if (belongsTo(other, *unit))
        neighbours.push_back(&other);
    SearchResult result = search(*kernel, neighbours, *subject, goal, options.jobs);
    if (result.suggestions.empty())
      project.addNotice(nothingHelps(*kernel, result, goal));
    std::ranges::move(result.suggestions, std::back_inserter(suggestions));
    if (options.progress)
      options.progress(++done, definitions.size(),
                       "tried changes to " + shortened(kernel->id.name));
  }
  return suggestions;
}

Expected<std::vector<unsigned>> applySuggestions(const Report &report,
                                                 std::vector<unsigned> numbers) {
  const std::vector<Suggestion> &all = *report.suggestions;
  if (numbers.empty())
    numbers = safestForEach(all);
  std::vector<Fix::Edit> edits;
  std::map<std::string, std::string> texts;
  for (const unsigned number : numbers) {
    if (number > all.size())
      return failure("there is no suggestion {0}, only {1}", number, all.size());
    const Suggestion &suggestion = all[number - 1];
    if (!suggestion.rewrite.flags.empty())
      return failure("suggestion {0} needs a compiler flag, which only the build can be given",
                     number);
    llvm::append_range(edits, suggestion.rewrite.fix.edits);
    for (const auto &[file, expected] : suggestion.digests) {
      texts[file] = currentBytes({}, joinPath(report.root, file)).value_or("");
      if (digest({texts[file]}) != expected)
        return failure("{0} has changed since it was compiled, so nothing is applied; run it again",
                       file);
      if (!llvm::sys::fs::can_write(joinPath(report.root, file)))
        return failure("{0} is read-only, so nothing is applied", file);
    }
  }
  if (!areDisjoint(edits))
    return failure("those suggestions change the same text; apply one, and run it again");
  for (const auto &[file, text] : texts)
    if (Error error = writeAtomically(joinPath(report.root, file), edited(text, file, edits)))
      return error;
  return numbers;
}

} // namespace cuspill
