#include "engine/DescribeCode.h"

#include "engine/MeasuredCauses.h"

namespace cuspill {
namespace {

Location withoutColumn(Location location) {
  location.column = 0;
  return location;
}

/// The parts of a variable and the steps towards it are listed together.
SourceValue groupOf(SourceValue value) {
  value.role = value.role == ValueRole::PartialResult ? ValueRole::Variable : value.role;
  return value;
}

/// An element's old and new value can be live at once, so the count is limited to the array's
/// length. The outline lacks that if instantiations differ in it, but the estimate may have it.
void limitElements(Cause &array, const TargetFacts &facts) {
  if (array.total == 0 && facts.estimate)
    for (const Cause &estimated : facts.estimate->causes)
      if (estimated.kind == array.kind && estimated.location == array.location)
        array.total = estimated.total;
  array.count = std::min(array.count, array.total);
}

class Describer {
public:
  Describer(const KernelTrace &trace, const OutlineIndex &index, const Location &kernel)
      : trace(trace), index(index), names(trace, index, kernel) {
    for (const TracedLoop &loop : trace.loops) {
      const InlineChain &latch = trace.definitions[loop.latch].origin;
      const OutlineLoop *written = latch.empty() ? nullptr : index.loopClosedAt(latch.front());
      writtenLoops.push_back(written);
      loops.push_back(written ? written->location : withoutColumn(index.authorsLine(latch)));
    }
    for (const TracedValue &value : trace.spilled)
      spilled.push_back(names.of(value));
  }

  /// A callee's saves of its caller's registers count only if ptxas's figure for the kernel does.
  std::optional<Spills> spills(const TargetFacts &facts) {
    const auto isSave = [&](const TracedAccess &access) {
      return spilled[access.value].role == ValueRole::CallersRegister;
    };
    const auto storedBytes = [&] {
      int bytes = 0;
      for (const TracedAccess &access : accesses)
        bytes += access.isStore ? static_cast<int>(access.bytes) : 0;
      return bytes;
    };
    accesses = facts.spillBytes() == 0 ? std::vector<TracedAccess>() : trace.accesses;
    // Under a tight cap ptxas marks a few more stores than it counts.
    const int figure = facts.measured->spillStoreBytes;
    const bool complete = trace.marked ? storedBytes() >= figure : storedBytes() == figure;
    if (facts.abiSaveBytes() > 0)
      llvm::erase_if(accesses, isSave);
    if (!complete && std::cmp_not_equal(storedBytes(), facts.spillBytes())) {
      accesses.clear();
      return std::nullopt;
    }
    Spills found{.values = spilledValues()};
    addPlaces(found);
    return found;
  }

  void addPeak(MachineCode &code, bool fastMath) {
    // The stack pointer, and the two registers that ptxas never gives to a value.
    constexpr unsigned reservedRegisters = 3;
    const TracedInstruction &peak = trace.instructions[trace.peak];
    code.demand = trace.live.size() + reservedRegisters;
    code.peak = lineOf(peak);
    // A loop that the compiler has made, as for an atomic, means nothing to the author.
    if (writtenLoops[peak.loop] != nullptr)
      code.peakLoop = loops[peak.loop];
    code.budget = trace.budget;

    std::vector<NamedValue> values;
    std::map<SourceValue, LiveValueGroup> groups;
    for (const TracedLive &live : trace.live) {
      const NamedValue &value = values.emplace_back(names.of(live.value));
      // A scalar is one value, however many steps towards it are live.
      const bool isScalar = value.variable != nullptr && !value.variable->aggregate;
      LiveValueGroup &group =
          groups
              .try_emplace(isScalar ? static_cast<const SourceValue &>(value) : groupOf(value),
                           LiveValueGroup{value})
              .first->second;
      group.role = std::min(group.role, value.role);
      ++group.registers;
    }
    llvm::append_range(code.live, llvm::make_second_range(groups));
    std::ranges::stable_sort(code.live, std::greater(), &LiveValueGroup::registers);
    if (!index.outline.functions.empty() && code.peak.known())
      code.causes = measuredCauses(trace, values, index, fastMath);
  }

  std::vector<LiveOnLine> lines() const {
    std::map<std::pair<unsigned, unsigned>, LiveOnLine> byDefinition;
    const auto raise = [](LiveOnLine &line, const LiveOnLine &other) {
      if (std::pair(other.registers + other.slots, other.registers) >
          std::pair(line.registers + line.slots, line.registers))
        std::tie(line.registers, line.slots) = std::tie(other.registers, other.slots);
      line.loopDepth = std::max(line.loopDepth, other.loopDepth);
    };
    for (const TracedInstruction &each : trace.instructions)
      raise(byDefinition[{each.definition, each.loop}],
            {{}, each.registers, each.slots, trace.loops[each.loop].depth});
    std::map<Location, LiveOnLine> byLine;
    for (const auto &[key, most] : byDefinition) {
      const InlineChain chain = chainOf(key.first, key.second);
      const Location authors = index.authorsLine(chain, loops[key.second]);
      for (const Location &line : llvm::make_range(llvm::find(chain, authors), chain.end()))
        if (!line.library || line == authors)
          raise(byLine.try_emplace(withoutColumn(line), LiveOnLine{withoutColumn(line)})
                    .first->second,
                most);
    }
    const auto all = llvm::make_second_range(byLine);
    return {all.begin(), all.end()};
  }

  std::vector<ListedInstruction> listing() const {
    std::vector<ListedInstruction> listed;
    for (const TracedInstruction &each : trace.instructions)
      listed.push_back(
          {.offset = each.offset,
           .label = each.label,
           .text = each.text,
           .location = lineOf(each),
           .registers = each.registers,
           .loopDepth = trace.loops[each.loop].depth,
           .startsLoop = each.startsLoop ? std::optional(loops[each.loop]) : std::nullopt});
    for (const TracedAccess &access : llvm::reverse(accesses)) {
      listed[access.instruction].spills = spilled[access.value];
      listed[access.instruction].isStore = access.isStore;
    }
    return listed;
  }

private:
  /// A copy at the head of a loop can have the line that gave the variable its first value. The
  /// loop's own line is then the better one.
  InlineChain chainOf(unsigned definition, unsigned loop) const {
    const InlineChain &chain = trace.definitions[definition].origin;
    const OutlineLoop *written = writtenLoops[loop];
    const bool inside = written == nullptr || llvm::any_of(chain, [&](const Location &line) {
                          return llvm::is_contained(index.at(line).loops, written);
                        });
    return inside ? chain : trace.definitions[trace.loops[loop].latch].origin;
  }

  Location lineOf(const TracedInstruction &instruction) const {
    return withoutColumn(index.authorsLine(chainOf(instruction.definition, instruction.loop),
                                           loops[instruction.loop]));
  }

  /// Unrolling can make several loops of the machine code from one of the source.
  using LoopKey = std::pair<unsigned, Location>;
  LoopKey loopOf(unsigned instruction) const {
    const unsigned loop = trace.instructions[instruction].loop;
    return {trace.loops[loop].depth, loops[loop]};
  }

  std::vector<SpilledValue> spilledValues() const {
    struct Group {
      SpilledValue value;
      /// The loads and the stores of each loop.
      std::map<LoopKey, std::array<std::set<unsigned>, 2>> inLoop;
    };
    std::map<SourceValue, Group> groups;
    for (const TracedAccess &access : accesses) {
      const NamedValue &named = spilled[access.value];
      const auto [entry, added] = groups.try_emplace(groupOf(named), Group{{named}});
      SpilledValue &value = entry->second.value;
      value.role = std::min(value.role, named.role);
      value.bytes += access.isStore ? access.bytes : 0;
      value.wide =
          (added || value.wide) && named.definition->wide && named.definition->feedsAddress;
      if (const LoopKey loop = loopOf(access.instruction); loop.first > 0)
        entry->second.inLoop[loop][access.isStore ? 1 : 0].insert(access.instruction);
    }
    std::vector<SpilledValue> values;
    for (Group &group : llvm::make_second_range(groups)) {
      SpilledValue &value = group.value;
      for (const auto &[loop, instructions] : group.inLoop) {
        const auto &[loads, stores] = instructions;
        value.inLoops += loads.size() + stores.size();
        if (loop.first == value.loopDepth &&
            loads.size() + stores.size() <= value.loadsInLoop + value.storesInLoop)
          continue;
        std::tie(value.loopDepth, value.loop) = loop;
        value.loadsInLoop = loads.size();
        value.storesInLoop = stores.size();
      }
      values.push_back(std::move(value));
    }
    std::ranges::stable_sort(values, std::greater(), [](const SpilledValue &value) {
      return std::tuple(value.loopDepth, value.inLoops, value.bytes);
    });
    return values;
  }

  void addPlaces(Spills &found) const {
    std::set<unsigned> instructions;
    for (const TracedAccess &access : accesses)
      instructions.insert(access.instruction);
    std::map<std::pair<Location, bool>, SpillSite> sites;
    std::map<LoopKey, unsigned> byLoop;
    for (const unsigned at : instructions) {
      const LoopKey loop = loopOf(at);
      ++found.instructions;
      if (loop.first > 0) {
        ++found.inLoops;
        ++byLoop[loop];
      }
      if (const Location line = lineOf(trace.instructions[at]); line.known()) {
        SpillSite &site = sites[{line, loop.first > 0}];
        site = {line, site.instructions + 1, std::max(site.loopDepth, loop.first)};
      }
    }
    llvm::append_range(found.sites, llvm::make_second_range(sites));
    std::ranges::stable_sort(found.sites, std::greater(), [](const SpillSite &site) {
      return std::pair(site.loopDepth > 0, site.instructions);
    });
    for (const auto &[loop, count] : byLoop)
      found.loops.push_back({loop.second, loop.first, count});
    std::ranges::stable_sort(found.loops, std::greater(), [](const SpillingLoop &loop) {
      return std::pair(loop.instructions * loop.depth, loop.depth);
    });
  }

  const KernelTrace &trace;
  const OutlineIndex &index;
  ValueNames names;
  /// These three have an element for each of the trace's. A loop that the compiler has made is not
  /// a written one.
  std::vector<const OutlineLoop *> writtenLoops;
  std::vector<Location> loops;
  std::vector<NamedValue> spilled;
  /// Those of the trace's that are spills.
  std::vector<TracedAccess> accesses;
};

} // namespace

MachineCode describeCode(const KernelTrace &trace, const OutlineIndex &index,
                         const Location &kernel, const TargetFacts &facts,
                         const DescribeOptions &options) {
  Describer describer(trace, index, kernel);
  MachineCode code{.spills = describer.spills(facts), .lines = describer.lines()};
  describer.addPeak(code, options.fastMath);
  if (code.causes)
    for (Cause &cause : *code.causes)
      if (cause.kind == CauseKind::LocalArray)
        limitElements(cause, facts);
  if (options.listing)
    code.listing = describer.listing();
  return code;
}

} // namespace cuspill
