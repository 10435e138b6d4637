#include "gpu/Occupancy.h"
#include "suggest/BoundsEditor.h"
#include "suggest/Candidates.h"

namespace cuspill {
namespace {

class CapRewriter {
public:
  CapRewriter(const Kernel &kernel, const TargetFacts &facts, const TrialSource &source,
              const SearchGoal &goal)
      : kernel(kernel), facts(facts), bounds(facts.bounds), arch(architectureOf(facts.target.arch)),
        source(source), goal(goal), editor(kernel, facts, source) {
    for (const KernelLaunch &launch : kernel.launches)
      if (!launch.checksKernel || launch.threads <= largestBlock(facts, *facts.measured))
        threads = std::max(threads, launch.threads);
  }

  std::vector<Rewrite> run() {
    if (bounds.maxRegisters != 0)
      changeLimit();
    else if (bounds.maxThreads != 0)
      changeBounds();
    else
      addCaps();
    return std::move(found);
  }

private:
  void add(std::optional<Rewrite> rewrite) {
    if (rewrite && !llvm::is_contained(found, *rewrite))
      found.push_back(std::move(*rewrite));
  }
  void capAt(unsigned registers) { add(editor.to({.maxRegisters = registers})); }

  /// setmaxnreg needs the bound even if it is only compiled for a target that is not checked here.
  void drop() {
    const auto text = source.texts.find(kernel.definition().file);
    if (text != source.texts.end() && !StringRef(text->second).contains("setmaxnreg"))
      add(editor.to({}));
  }

  /// The fewest blocks for which ptxas would stay within the registers; zero if an SM has no room.
  unsigned blocksWithin(unsigned blockThreads, unsigned registers) const {
    for (unsigned blocks = 1;
         blocks <= arch.blocksPerSm && blocks * blockThreads <= arch.threadsPerSm; ++blocks)
      if (mostRegisters(arch, blockThreads, blocks) <= registers)
        return blocks;
    return 0;
  }

  /// The register count that the goal asks for, or else the next allocation step down.
  unsigned wantedRegisters() const {
    return goal.maxRegisters != 0 ? goal.maxRegisters
                                  : llvm::alignDown(facts.measured->registers - 1, registerStep);
  }

  void changeBounds() {
    if (goal.maxRegisters != 0 || facts.spillBytes() == 0) {
      if (const unsigned blocks = blocksWithin(bounds.maxThreads, wantedRegisters()))
        add(editor.to({bounds.maxThreads, blocks}));
      if (goal.maxRegisters != 0)
        capAt(goal.maxRegisters);
      return;
    }
    add(editor.to({bounds.maxThreads, std::max(bounds.minBlocks, 2U) - 1}));
    add(editor.to({bounds.maxThreads, 1}));
    if (const unsigned fewer = threads != 0 ? threads : bounds.maxThreads / 2;
        fewer >= warpSize && fewer < bounds.maxThreads)
      add(editor.to({fewer, std::max(bounds.minBlocks, 1U)}));
    drop();
  }

  void changeLimit() {
    if (goal.maxRegisters != 0)
      capAt(goal.maxRegisters);
    else
      for (const unsigned more : roomierCaps())
        capAt(more);
    drop();
  }

  /// Two higher caps: one allocation step up, and one high enough to hold the whole stack in
  /// registers.
  std::array<unsigned, 2> roomierCaps() const {
    const auto above = [&](unsigned extra) {
      return std::min<unsigned>(llvm::alignTo(facts.measured->registers + extra, registerStep),
                                maxThreadRegisters);
    };
    return {above(1), above(facts.measured->stackBytes / 4 + registerStep)};
  }

  void addBounds(const LaunchBounds &wanted) {
    add(editor.to(wanted));
    add(editor.forThisInstance(wanted));
  }

  void addCaps() {
    const unsigned registers = facts.measured->registers;
    if (threads > largestBlock(arch, registers) && threads <= maxBlockThreads) {
      addBounds({threads});
    } else if (goal.maxRegisters != 0 || facts.measured->stackBytes == facts.runtimeFrameBytes()) {
      if (const unsigned blocks = threads == 0 ? 0 : blocksWithin(threads, wantedRegisters()))
        addBounds({threads, blocks});
      capAt(wantedRegisters());
    } else if (facts.spillBytes() > 0 && registers < maxThreadRegisters) {
      if (threads != 0)
        addBounds({threads, 1});
      for (const unsigned more : roomierCaps())
        capAt(more);
      if (facts.cap.origin == RegisterCap::Origin::MaxRRegCount &&
          source.unit.command().kind == Compiler::Nvcc)
        found.push_back({.fix = {formatted("Compile with -maxrregcount={0}", roomierCaps().back())},
                         .flags = {formatted("--maxrregcount={0}", roomierCaps().back())}});
    }
  }

  const Kernel &kernel;
  const TargetFacts &facts;
  const LaunchBounds &bounds;
  const Architecture &arch;
  const TrialSource &source;
  const SearchGoal &goal;
  BoundsEditor editor;
  /// The block size of the largest known launch, or zero.
  unsigned threads = 0;
  std::vector<Rewrite> found;
};

} // namespace

std::vector<Rewrite> capRewrites(const Kernel &kernel, const TargetFacts &facts,
                                 const TrialSource &source, const SearchGoal &goal) {
  if (!facts.measured->budgets.empty())
    return budgetSplits(facts, source);
  return CapRewriter(kernel, facts, source, goal).run();
}

} // namespace cuspill
