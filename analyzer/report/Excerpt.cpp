#include "report/Excerpt.h"

#include "checks/SpillWording.h"
#include "report/ReviewLocation.h"

namespace cuspill {

namespace {

std::vector<Note> spillNotesOf(const TargetFacts &facts) {
  std::vector<Note> notes;
  if (const Spills *spills = facts.spills()) {
    for (const SpilledValue &value : spills->values)
      if (value.location.known())
        notes.push_back({describeSpilled(value, value.location), value.location});
    for (const auto &[location, instructions, depth] : spills->sites)
      notes.push_back(
          {counted(instructions, "spill instruction") + (depth > 0 ? " in a loop" : ""), location});
  } else if (const Measurement *measured = facts.verdict(); measured && facts.spillBytes() > 0) {
    for (const auto &[location, instructions] : measured->spillLines)
      notes.push_back({counted(instructions, "spill instruction"), location});
  }
  return notes;
}

} // namespace

std::vector<Annotation> annotationsOf(const Kernel &kernel, const TargetFacts &facts) {
  using Kind = Annotation::Kind;
  std::vector<Annotation> annotations;
  const auto add = [&](Kind kind, const Note &note) {
    // The page has no text of a library, so what is said of one goes to the kernel's own line.
    if (note.location.known() && !note.location.library)
      annotations.push_back({note.location, kind, note.message});
    else
      annotations.push_back({kernel.location, kind,
                             note.location.known()
                                 ? formatted("in {0}: {1}", placeOf(note.location), note.message)
                                 : note.message});
  };
  if (facts.cap.origin != RegisterCap::Origin::Architecture)
    add(Kind::Fact, capNote(kernel, facts));
  for (const KernelLaunch &launch : kernel.launches)
    if (launch.location.known())
      add(Kind::Fact, {launch.threads == 0 ? "launched with a block size that is not known"
                                           : formatted("launched with {0} threads", launch.threads),
                       launch.location});
  const Kind memory = facts.verdict() ? Kind::Memory : Kind::Estimate;
  for (const LocalVariable &variable : facts.inMemory) {
    add(memory, {formatted("{0} {1} in local memory: {2} bytes", quotedName(variable),
                           hedged(facts, "lives", "live"), variable.bytes),
                 variable.location});
    for (const Note &note : reasonNotes(variable))
      add(memory, {formatted("{0}: {1}", quotedName(variable), note.message), note.location});
  }
  if (causesExplain(facts))
    for (const Note &note : causeNotes(facts))
      add(facts.peakCauses()->evidence == Evidence::Measured ? Kind::Fact : Kind::Estimate, note);
  for (const Note &note : spillNotesOf(facts))
    add(Kind::Memory, note);
  return annotations;
}

std::pair<unsigned, unsigned> extentOf(llvm::ArrayRef<StringRef> lines, unsigned line) {
  constexpr unsigned mostAbove = 3;
  constexpr unsigned mostLines = 500;
  if (line == 0 || line > lines.size())
    return {line, line};
  const auto endsDeclaration = [](StringRef text) {
    return text.trim().empty() || text.rtrim().ends_with(';') || text.rtrim().ends_with('}');
  };
  unsigned first = line;
  while (first > 1 && line - first < mostAbove && !endsDeclaration(lines[first - 2]))
    --first;
  unsigned last = line - 1;
  for (int64_t depth = 0; last < lines.size() && last < line + mostLines;) {
    const StringRef code = lines[last++].split("//").first;
    depth += static_cast<int64_t>(code.count('{')) - static_cast<int64_t>(code.count('}'));
    if (depth <= 0 && endsDeclaration(code) && !lines[last - 1].ltrim().starts_with("//"))
      break;
  }
  return {first, last};
}

} // namespace cuspill
