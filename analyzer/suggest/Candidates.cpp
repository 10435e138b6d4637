#include "suggest/Candidates.h"
#include "suggest/Outcomes.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/VersionTuple.h>

namespace cuspill {
namespace {

using Kind = Rewrite::Kind;

/// Scores how strongly the kernel's facts support a rewrite, from 0 (not at all) to 100.
class Ranking {
public:
  Ranking(const TargetFacts &facts, bool wantsFewerRegisters)
      : facts(facts), estimate(facts.estimate.value_or(Estimate{})),
        pressed(wantsFewerRegisters || facts.spillBytes() > 0) {}

  unsigned of(const Rewrite &rewrite) const {
    switch (rewrite.kind) {
    case Kind::Selects:
      if (!rewrite.about.known()) // It is for several arrays.
        return facts.inMemory.size() > 1 ? 95 : 0;
      [[fallthrough]];
    case Kind::ConstantBound:
      return inMemory([&](const LocalVariable &v) { return v.location == rewrite.about; }) ? 90 : 0;
    case Kind::UnrollFully:
      return indexesMemory(rewrite) ? 80 : 0;
    case Kind::Inline:
      if (inMemory([&](const LocalVariable &v) {
            return v.reason == MemoryReason::PassedToCall && v.forcedAt.sameLine(rewrite.about);
          }))
        return 90;
      return hasRoutine(CauseKind::OutOfLineCall, rewrite.about) ? 70 : 0;
    case Kind::NoUnroll:
    case Kind::UnrollLess:
      return pressed ? ofLoop(rewrite) : 0;
    case Kind::FloatLiterals:
    case Kind::FastIntrinsics:
    case Kind::MathFlags:
      return pressed ? ofMath(rewrite) : 0;
    case Kind::NarrowIndices:
      return pressed ? 45 + share(CauseKind::WideIndex) : 0;
    case Kind::Restrict:
      return pressed ? 35 : 0;
    case Kind::OutOfLine:
      return pressed ? 25 : 0;
    default:
      return 85;
    }
  }

private:
  static bool holds(const Rewrite &loop, const Location &at) {
    return at.file == loop.about.file && loop.about.line <= at.line && at.line <= loop.lastLine;
  }

  bool inMemory(llvm::function_ref<bool(const LocalVariable &)> test) const {
    return llvm::any_of(facts.inMemory, test);
  }

  bool indexesMemory(const Rewrite &loop) const {
    return inMemory([&](const LocalVariable &v) {
      return llvm::any_of(v.indexedAt, [&](const Location &at) { return holds(loop, at); });
    });
  }

  unsigned ofMath(const Rewrite &rewrite) const {
    return rewrite.kind == Kind::FloatLiterals || hasRoutine(CauseKind::PreciseMath)
               ? 45 + share(CauseKind::PreciseMath)
               : 0;
  }

  bool hasRoutine(CauseKind kind, const Location &at = {}) const {
    return llvm::any_of(estimate.profile.routines, [&](const Cause &routine) {
      return routine.kind == kind && (!at.known() || routine.location.sameLine(at));
    });
  }

  /// The share of the registers that the matching causes take, in percent and capped at 40.
  unsigned share(CauseKind kind, const Location &at = {}) const {
    unsigned registers = 0;
    for (const Cause &cause : estimate.causes)
      registers +=
          cause.kind == kind && (!at.known() || cause.location.sameLine(at)) ? cause.registers : 0;
    return std::min(100 * registers / std::max(estimate.demand, 1U), 40U);
  }

  unsigned ofLoop(const Rewrite &loop) const {
    const bool spills = llvm::any_of(facts.measured->spillLines, [&](const SpillLine &line) {
      return holds(loop, line.location);
    });
    return (loop.kind == Kind::NoUnroll ? 28 : 14) + (spills ? 12 : 0) +
           (holds(loop, estimate.peak) ? 20 : 0) + share(CauseKind::UnrolledLoop, loop.about) / 2;
  }

  const TargetFacts &facts;
  Estimate estimate;
  /// Whether lower register pressure would help, and not only moving a variable out of memory.
  bool pressed;
};

constexpr const char *sharedSpillsPragma = "enable_smem_spilling";

/// ptxas accepts the pragma from CUDA 13.0, and only where it compiles the whole program at once.
/// The condition keeps it out of the project's other builds.
std::optional<Rewrite> sharedSpills(const TargetFacts &facts,
                                    llvm::ArrayRef<const Kernel *> neighbours,
                                    const TrialSource &source) {
  const Location body = facts.estimate ? facts.estimate->profile.rewrites.body : Location{};
  const CompileCommand &command = source.unit.command();
  llvm::VersionTuple version;
  if (!body.known() || facts.spillBytes() == 0 || command.kind != Compiler::Nvcc ||
      command.options.relocatable || version.tryParse(facts.target.toolkit) ||
      version.getMajor() < 13 || !whySharedSpillsAreForbidden(facts, neighbours).empty())
    return std::nullopt;
  return Rewrite{
      Kind::SharedSpills,
      {"Let ptxas spill to shared memory",
       {{body, 0,
         formatted("\n#if __CUDACC_VER_MAJOR__ >= 13 && __CUDA_ARCH__ >= 750 && "
                   "!defined(__CUDACC_DEBUG__) && \\\n"
                   "    !defined(__CUDACC_RDC__) && !defined(__CUDACC_EWP__)\n"
                   "  asm volatile(\".pragma \\\"{0}\\\";\");\n#endif{1}",
                   sharedSpillsPragma, source.textFrom(body).trim().empty() ? "" : "\n ")}}}};
}

std::vector<Rewrite> mathFlags(const CompileCommand &command) {
  std::vector<Rewrite> found;
  if (command.kind != Compiler::Nvcc || command.options.fastMath)
    return found;
  for (const Strings &flags : {Strings{"--prec-div=false", "--prec-sqrt=false", "--ftz=true"},
                               Strings{"--prec-div=false"}, Strings{"--prec-sqrt=false"}})
    found.push_back({.kind = Kind::MathFlags,
                     .fix = {"Compile with " + llvm::join(flags, " ")},
                     .effect = Effect::ChangesNumerics,
                     .flags = flags});
  return found;
}

} // namespace

bool spillsToShared(const Rewrite &rewrite) {
  return llvm::any_of(rewrite.fix.edits, [](const Fix::Edit &edit) {
    return StringRef(edit.text).contains(sharedSpillsPragma);
  });
}

Rewrite combined(llvm::ArrayRef<Rewrite> rewrites) {
  if (rewrites.size() == 1)
    return rewrites.front();
  Rewrite all{.kind = Kind::Combination};
  Strings titles;

  for (const Rewrite &part : rewrites) {
    titles.push_back(part.fix.title);
    titles.back()[0] = titles.size() == 1 ? titles.back()[0] : llvm::toLower(titles.back()[0]);
    llvm::append_range(all.fix.edits, part.fix.edits);
    llvm::append_range(all.fix.premises, part.fix.premises);
    llvm::append_range(all.flags, part.flags);
    if (part.effect == Effect::ChangesNumerics)
      all.effect = part.effect;
  }
  for (const Rewrite &part : rewrites)
    for (const Promise &promise : part.promises)
      all.require(promise);
  all.fix.title = llvm::join(titles, "; ");

  return all;
}

std::vector<Rewrite> candidatesFor(const Kernel &kernel, const TargetFacts &facts,
                                   llvm::ArrayRef<const Kernel *> neighbours,
                                   const TrialSource &source, const SearchGoal &goal) {
  std::vector<Rewrite> all = capRewrites(kernel, facts, source, goal);
  for (const LocalVariable &variable : facts.inMemory)
    if (variable.parameter != 0 && !variable.fix.edits.empty())
      all.push_back({.kind = Kind::GridConstant, .fix = variable.fix, .about = variable.location});
  if (facts.estimate)
    llvm::append_range(all, facts.estimate->profile.rewrites.inCode);
  if (auto rewrite = sharedSpills(facts, neighbours, source))
    all.push_back(std::move(*rewrite));
  llvm::append_range(all, mathFlags(source.unit.command()));

  const Ranking ranking(facts, goal.maxRegisters != 0 || facts.inMemory.empty());
  llvm::erase_if(all, [&](const Rewrite &rewrite) {
    return ranking.of(rewrite) == 0 || !source.accepts(rewrite);
  });
  std::ranges::stable_sort(all, std::greater(),
                           [&](const Rewrite &rewrite) { return ranking.of(rewrite); });
  std::vector<Rewrite> distinct;
  for (Rewrite &rewrite : all) // a function may be called from several places
    if (llvm::none_of(distinct, [&](const Rewrite &other) { return other.fix == rewrite.fix; }))
      distinct.push_back(std::move(rewrite));

  return distinct;
}

} // namespace cuspill
