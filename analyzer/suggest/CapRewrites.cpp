#include "gpu/Occupancy.h"
#include "suggest/Candidates.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill {
namespace {

/// An attribute as the source spells it, on one line.
struct Spelling {
  unsigned length = 0;
  Strings arguments;
};

std::optional<Spelling> attributeAt(StringRef text, StringRef keyword) {
  const size_t open = text.find('(');
  if (open == StringRef::npos || text.take_front(open).rtrim() != keyword)
    return std::nullopt;
  Spelling spelling;
  int depth = 0;
  for (size_t at = open, start = open + 1; at < text.size(); ++at) {
    depth += (text[at] == '(' ? 1 : 0) - (text[at] == ')' ? 1 : 0);
    if (depth == 0 || (depth == 1 && text[at] == ','))
      spelling.arguments.push_back(text.slice(std::exchange(start, at + 1), at).trim().str());
    if (depth == 0) {
      spelling.length = at + 1;
      return spelling;
    }
  }
  return std::nullopt;
}

class CapRewriter {
public:
  CapRewriter(const Kernel &kernel, const TargetFacts &facts, const TrialSource &source,
              const SearchGoal &goal)
      : facts(facts), bounds(facts.bounds), arch(architectureOf(facts.target.arch)), source(source),
        goal(goal), places(facts.estimate ? facts.estimate->profile.rewrites : Rewrites{}) {
    for (const KernelLaunch &launch : kernel.launches)
      if (!launch.checksKernel || launch.threads <= largestBlock(facts, *facts.measured))
        threads = std::max(threads, launch.threads);
    if (const auto text = source.texts.find(bounds.location.file); text != source.texts.end())
      if (const auto lines = linesOf(text->second);
          bounds.location.known() && bounds.location.line <= lines.size())
        written = lines[bounds.location.line - 1].substr(bounds.location.column - 1);
  }

  std::vector<Rewrite> run() {
    if (const auto spelling = attributeAt(written, "__launch_bounds__"))
      changeBounds(*spelling);
    else if (const auto limit = attributeAt(written, "__maxnreg__"))
      changeLimit(*limit);
    else if (bounds.maxThreads == 0 && bounds.maxRegisters == 0)
      addCaps();
    return std::move(found);
  }

private:
  /// The source may have launches that are not known, in another file or with a run-time size.
  void add(std::string title, Fix::Edit edit, unsigned mostThreads = maxBlockThreads) {
    Rewrite rewrite{.kind = Rewrite::Kind::Cap, .fix = {std::move(title), {std::move(edit)}}};
    if (mostThreads < largestBlock(facts, *facts.measured)) {
      rewrite.effect = Effect::NeedsPromise;
      rewrite.promises = {Promise::blockSize(mostThreads)};
    }
    if (rewrite.fix.edits.front().location.known() && !llvm::is_contained(found, rewrite))
      found.push_back(std::move(rewrite));
  }

  void replace(const Spelling &old, const std::string &text,
               unsigned mostThreads = maxBlockThreads) {
    const StringRef was = written.take_front(old.length);
    const unsigned blank = text.empty() && written.substr(old.length).starts_with(' ') ? 1 : 0;
    if (was != text)
      add(text.empty() ? formatted("Drop {0}", was) : formatted("Change {0} to {1}", was, text),
          {bounds.location, old.length + blank, text}, mostThreads);
  }

  void insert(const std::string &attribute, unsigned mostThreads = maxBlockThreads) {
    add("Add " + attribute, {places.name, 0, attribute + " "}, mostThreads);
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

  void changeBounds(const Spelling &old) {
    const auto with = [&](const std::string &size, unsigned blocks) {
      Strings arguments = old.arguments;
      arguments.resize(std::max<size_t>(arguments.size(), 2));
      arguments[0] = size;
      arguments[1] = std::to_string(blocks);
      return formatted("__launch_bounds__({0})", llvm::join(arguments, ", "));
    };
    if (goal.maxRegisters != 0 || facts.spillBytes() == 0) {
      if (const unsigned blocks = blocksWithin(bounds.maxThreads, wantedRegisters()))
        replace(old, with(old.arguments.front(), blocks));
      if (goal.maxRegisters != 0)
        replace(old, formatted("__maxnreg__({0})", goal.maxRegisters));
      return;
    }
    replace(old, with(old.arguments.front(), std::max(bounds.minBlocks, 2U) - 1));
    replace(old, with(old.arguments.front(), 1));
    if (const unsigned fewer = threads != 0 ? threads : bounds.maxThreads / 2;
        fewer >= warpSize && fewer < bounds.maxThreads)
      replace(old, with(std::to_string(fewer), std::max(bounds.minBlocks, 1U)), fewer);
    replace(old, "");
  }

  void changeLimit(const Spelling &old) {
    if (goal.maxRegisters != 0)
      replace(old, formatted("__maxnreg__({0})", goal.maxRegisters));
    else
      for (const unsigned more : roomierCaps())
        replace(old, formatted("__maxnreg__({0})", more));
    replace(old, "");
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

  /// Zero threads means no bound.
  void addBounds(unsigned blockThreads, unsigned blocks) {
    const auto spelt = [&](const std::string &condition) {
      const auto value = [&](unsigned number) {
        return condition.empty() ? std::to_string(number)
                                 : formatted("{0} ? {1} : 0", condition, number);
      };
      return formatted("__launch_bounds__({0}{1})", value(blockThreads),
                       blocks == 0 ? "" : ", " + value(blocks));
    };
    insert(spelt(""), blockThreads);
    if (!places.instance.empty())
      insert(spelt(places.instance), blockThreads);
  }

  void addCaps() {
    const unsigned registers = facts.measured->registers;
    if (threads > largestBlock(arch, registers) && threads <= maxBlockThreads) {
      addBounds(threads, 0);
    } else if (goal.maxRegisters != 0 || facts.measured->stackBytes == facts.runtimeFrameBytes()) {
      if (const unsigned blocks = threads == 0 ? 0 : blocksWithin(threads, wantedRegisters()))
        addBounds(threads, blocks);
      insert(formatted("__maxnreg__({0})", wantedRegisters()));
    } else if (facts.spillBytes() > 0 && registers < maxThreadRegisters) {
      if (threads != 0)
        addBounds(threads, 1);
      for (const unsigned more : roomierCaps())
        insert(formatted("__maxnreg__({0})", more));
      if (facts.cap.origin == RegisterCap::Origin::MaxRRegCount &&
          source.jobs.front().command.kind == Compiler::Nvcc)
        found.push_back({.fix = {formatted("Compile with -maxrregcount={0}", roomierCaps().back())},
                         .flags = {formatted("--maxrregcount={0}", roomierCaps().back())}});
    }
  }

  const TargetFacts &facts;
  const LaunchBounds &bounds;
  const Architecture &arch;
  const TrialSource &source;
  const SearchGoal &goal;
  Rewrites places;
  /// The block size of the largest known launch, or zero.
  unsigned threads = 0;
  /// The rest of the line from the attribute on.
  StringRef written;
  std::vector<Rewrite> found;
};

} // namespace

std::vector<Rewrite> capRewrites(const Kernel &kernel, const TargetFacts &facts,
                                 const TrialSource &source, const SearchGoal &goal) {
  return CapRewriter(kernel, facts, source, goal).run();
}

} // namespace cuspill
