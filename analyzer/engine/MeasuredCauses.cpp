#include "engine/MeasuredCauses.h"

#include "model/KernelName.h"

namespace cuspill {
namespace {

constexpr unsigned registerBytes = 4;

/// The registers of one cause, as they are counted.
struct Tally {
  Cause cause;
  unsigned acrossLoop = 0;
  unsigned elementBytes = 0;
};

class CauseFinder {
public:
  CauseFinder(const KernelTrace &trace, const OutlineIndex &index, bool fastMath)
      : trace(trace), index(index), fastMath(fastMath) {
    for (const TracedLoop &loop : trace.loops)
      if (const InlineChain &latch = trace.definitions[loop.latch].origin; !latch.empty())
        remaining.insert(index.loopClosedAt(latch.front()));
  }

  std::vector<Cause> run(llvm::ArrayRef<NamedValue> names) {
    for (const auto [live, value] : llvm::zip(trace.live, names)) {
      addArray(live, value);
      addWide(live, value);
      addMath(live, value);
    }
    addUnrolledLoops();
    addCalls();
    std::vector<Cause> causes;
    for (Tally &tally : llvm::make_second_range(tallies))
      if (finish(tally); tally.cause.registers > 0 && tally.cause.location.known())
        causes.push_back(std::move(tally.cause));
    std::ranges::stable_sort(causes, std::greater(), &Cause::registers);
    return causes;
  }

private:
  Tally &add(const Cause &cause, const TracedLive &live) {
    Tally &tally = tallies.try_emplace({cause.kind, cause.location, cause.subject}, Tally{cause})
                       .first->second;
    ++tally.cause.registers;
    tally.acrossLoop += live.acrossLoop ? 1 : 0;
    return tally;
  }

  static void finish(Tally &tally) {
    Cause &cause = tally.cause;
    cause.acrossLoop = 2 * tally.acrossLoop > cause.registers;
    if (cause.kind == CauseKind::LocalArray && tally.elementBytes != 0)
      cause.count = cause.registers * registerBytes / tally.elementBytes;
    // The width costs one register of each pair, since a 32-bit index would need the other too.
    const bool pairs = cause.kind == CauseKind::WideIndex && cause.count > 0;
    if (pairs || (cause.accidentalDouble && cause.subject == arithmetic))
      cause.registers /= 2;
    if (pairs)
      cause.count = cause.registers;
  }

  void addArray(const TracedLive &live, const NamedValue &value) {
    if (value.variable != nullptr && value.variable->aggregate && !live.inRoutine &&
        value.role <= ValueRole::PartialResult)
      add({.kind = CauseKind::LocalArray,
           .location = value.location,
           .subject = value.name,
           .total = value.variable->elements},
          live)
          .elementBytes = value.variable->elementBytes;
  }

  void addWide(const TracedLive &live, const NamedValue &value) {
    if (value.definition->wide && value.definition->feedsAddress && !live.inRoutine)
      add({.kind = CauseKind::WideIndex,
           .location = value.location,
           .subject = value.role <= ValueRole::PartialResult ? value.name : "",
           .count = 1},
          live);
  }

  /// The first of the author's statements in the chain that the predicate accepts.
  const OutlineStatement *
  statementIn(const InlineChain &chain,
              llvm::function_ref<bool(const OutlineStatement &)> wanted) const {
    for (const OutlineStatement *statement : index.at(innermostInProject(chain)).statements)
      if (wanted(*statement))
        return statement;
    return nullptr;
  }

  void addMath(const TracedLive &live, const NamedValue &value) {
    const Definition &definition = *value.definition;
    const Location line = innermostInProject(definition.origin);
    const Definition &running = trace.definitions[trace.instructions[trace.peak].definition];
    // A routine that is running can have tables and loops of its own.
    const bool isOthers =
        line.sameLine(innermostInProject(running.origin))
            ? definition.parameter != 0
            : live.acrossLoop || definition.pointer || value.role == ValueRole::Loaded;
    if (!live.inRoutine && (value.role == ValueRole::Variable || isOthers))
      return;
    const bool widens =
        statementIn(definition.origin, std::mem_fn(&OutlineStatement::widens)) != nullptr;
    if (const OutlineStatement *call = statementIn(definition.origin, [&](const auto &statement) {
          return !statement.math.empty() && !(fastMath && statement.math.ends_with('f'));
        })) {
      add({.kind = CauseKind::PreciseMath,
           .location = call->mathAt,
           .subject = call->math,
           .accidentalDouble = widens && !call->math.ends_with('f')},
          live);
    } else if (live.inRoutine) {
      if (running.type == Definition::Type::Integer && running.wide)
        add({.kind = CauseKind::WideIndex, .location = line, .subject = "64-bit division"}, live);
      else if (running.operation == Operation::Divide && running.type != Definition::Type::Integer)
        add({.kind = CauseKind::PreciseMath,
             .location = line,
             .subject = running.type == Definition::Type::Double ? "double division" : "division",
             .accidentalDouble = widens && running.type == Definition::Type::Double},
            live);
    } else if (widens && definition.type == Definition::Type::Double) {
      add({.kind = CauseKind::PreciseMath,
           .location = line,
           .subject = arithmetic.str(),
           .accidentalDouble = true},
          live);
    }
  }

  /// The outermost source loop around the line that has left no loop in the machine code, or else
  /// one that a pragma has partly unrolled.
  const OutlineLoop *unrolledAround(const InlineChain &chain) const {
    const OutlineLoop *unrolled = nullptr;
    for (const Location &line : chain)
      for (const OutlineLoop *loop : index.at(line).loops) {
        if (remaining.contains(loop))
          return unrolled == nullptr && loop->unrolled ? loop : unrolled;
        unrolled = loop;
      }
    return unrolled;
  }

  /// Live values of one kind from one line, but from different instructions, are copies.
  void addUnrolledLoops() {
    std::map<unsigned, std::vector<const TracedLive *>> byDefinition;
    for (const TracedLive &live : trace.live)
      if (!live.value.definitions.empty() && !live.inRoutine)
        byDefinition[live.value.definitions.front()].push_back(&live);
    for (const auto &[definition, values] : byDefinition) {
      std::set<unsigned> copies;
      for (const TracedLive *live : values)
        copies.insert(live->ptxLine);
      const OutlineLoop *loop = unrolledAround(trace.definitions[definition].origin);
      if (loop == nullptr || copies.size() < 2)
        continue;
      Tally *tally = nullptr;
      for (const TracedLive *live : values)
        tally = &add({.kind = CauseKind::UnrolledLoop, .location = loop->location}, *live);
      const Definition &kind = trace.definitions[definition];
      tally->cause.count +=
          values.size() / (kind.wide || kind.type == Definition::Type::Double ? 2 : 1);
    }
  }

  void addCalls() {
    for (const TracedCall &call : trace.calls) {
      Location location = innermostInProject(trace.definitions[call.definition].origin);
      for (const OutlineStatement *statement : index.at(location).statements)
        for (const OutlineCall &written : statement->calls)
          if (index.outline.functions[written.callee].name == unqualifiedName(call.callee))
            location = written.location;
      add({.kind = CauseKind::OutOfLineCall, .location = location, .subject = call.callee}, {})
          .cause.registers = call.registers;
    }
  }

  static constexpr StringRef arithmetic = "arithmetic";

  const KernelTrace &trace;
  const OutlineIndex &index;
  bool fastMath;
  std::set<const OutlineLoop *> remaining;
  std::map<std::tuple<CauseKind, Location, std::string>, Tally> tallies;
};

} // namespace

std::vector<Cause> measuredCauses(const KernelTrace &trace, llvm::ArrayRef<NamedValue> names,
                                  const OutlineIndex &index, bool fastMath) {
  return CauseFinder(trace, index, fastMath).run(names);
}

} // namespace cuspill
