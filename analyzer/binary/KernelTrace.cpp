#include "binary/KernelTrace.h"

#include "binary/Cubin.h"
#include "binary/PtxModule.h"
#include "binary/SassOrigins.h"
#include "binary/SassValues.h"
#include "model/KernelName.h"

#include <llvm/ADT/MapVector.h>

namespace cuspill {
namespace {

/// The PTX function of `$kernel$function`.
StringRef ptxSymbolOf(const SassFunction &function) {
  StringRef symbol = function.symbol;
  symbol.consume_front("$" + function.section + "$");
  return symbol;
}

bool isRoutine(const SassFunction &function) {
  const StringRef symbol = ptxSymbolOf(function).ltrim('$');
  return symbol.starts_with("__internal_") || symbol.starts_with("__cuda_");
}

/// What the kernels of one cubin share.
struct Module {
  Cubin cubin;
  std::optional<CubinLines> ptxLines;
  /// Only if there is no PTX, as for a binary that has none.
  std::optional<CubinLines> sourceLines;
  PathContext paths;
  std::map<std::string, PtxDefinitions> ptx;
  /// The functions that keep variables or arguments on the stack.
  std::set<std::string> withFrame;
  llvm::ArrayRef<SassFunction> sass;
};

/// A function as one kernel reaches it.
struct Reached {
  const SassFunction *code = nullptr;
  const PtxDefinitions *ptx = nullptr;
  /// For each instruction.
  std::vector<unsigned> ptxLines;
  SassFlow flow;
  /// Absent while its callees are being analysed.
  std::optional<SassValues> values;
  /// From the instruction that calls each, without the calls that close a recursion.
  std::map<unsigned, Reached *> callees;

  /// The call in the deepest loop, which stands for all. The caller is null for the kernel.
  Reached *caller = nullptr;
  unsigned call = 0;

  /// Where its instructions and its loops start in the trace.
  unsigned firstInstruction = 0;
  unsigned firstLoop = 0;
  /// From the indices of its PTX's definitions to those of the trace's.
  std::map<unsigned, unsigned> definitions;
  unsigned peak = 0;

  unsigned outerDepth() const { return caller ? caller->depthOf(call) : 0; }
  unsigned depthOf(unsigned at) const { return outerDepth() + flow.depthOf(at); }
  unsigned budgetOf(unsigned at) const {
    return flow.budgets[at] == 0 && caller ? caller->budgetOf(call) : flow.budgets[at];
  }
  unsigned ownPressure(unsigned at) const {
    return values->counts[at].registers + values->counts[at].slots;
  }
  unsigned pressure(unsigned at) const {
    const auto callee = callees.find(at);
    return ownPressure(at) +
           (callee == callees.end() ? 0 : callee->second->pressure(callee->second->peak));
  }
};

class Tracer {
public:
  explicit Tracer(const Module &module) : module(module) {}

  KernelTrace run(const SassFunction &entry) {
    Reached &kernel = analyse(entry);
    // A function is finished after its callees, so this order has each caller first.
    for (Reached *function : llvm::reverse(finished))
      for (const auto &[at, callee] : function->callees)
        if (callee->caller == nullptr || function->depthOf(at) > callee->outerDepth()) {
          callee->caller = function;
          callee->call = at;
        }
    for (Reached *function : llvm::reverse(finished)) {
      addInstructions(*function);
      addSpills(*function);
    }
    const auto section = module.cubin.functions.find(entry.section);
    trace.marked = section != module.cubin.functions.end() && !section->second.spills.empty();
    trace.budget = tightestBudget(kernel);
    for (Reached *function : finished)
      function->peak = peakOf(*function, function == &kernel ? trace.budget : 0);
    addPeak(kernel);
    return std::move(trace);
  }

private:
  Reached &analyse(const SassFunction &code) {
    const auto [entry, added] = reached.try_emplace(&code);
    Reached &function = entry->second;
    if (!added)
      return function;
    function.code = &code;
    function.flow = flowOf(code);
    if (const auto ptx = module.ptx.find(ptxSymbolOf(code).str()); ptx != module.ptx.end())
      function.ptx = &ptx->second;
    function.ptxLines = ptxLinesOf(code, module.ptxLines, function.ptx);
    std::map<StringRef, const SassValues::Effect *> effects;
    for (const auto [at, instruction] : llvm::enumerate(code.instructions))
      if (const SassFunction *target = find(instruction.callee(), code))
        if (Reached &callee = analyse(*target); callee.values) {
          function.callees[at] = &callee;
          effects[instruction.callee()] = &callee.values->effect;
        }
    function.values.emplace(code, function.flow, spillsIn(code),
                            [&](StringRef callee) { return effects[callee]; });
    finished.push_back(&function);
    return function;
  }

  /// Several kernels can each have a routine of one name.
  const SassFunction *find(StringRef symbol, const SassFunction &caller) const {
    const auto *found = symbol.empty()
                            ? module.sass.end()
                            : llvm::find_if(module.sass, [&](const SassFunction &each) {
                                return each.symbol == symbol &&
                                       (each.section == caller.section || each.section == symbol);
                              });
    return found == module.sass.end() ? nullptr : found;
  }

  /// ptxas counts the registers that a callee saves as spills, but does not mark them.
  std::set<unsigned> spillsIn(const SassFunction &code) const {
    if (const auto marked = module.cubin.functions.find(code.section);
        marked != module.cubin.functions.end() && !marked->second.spills.empty() &&
        (marked->second.kernel || module.withFrame.contains(ptxSymbolOf(code).str())))
      return {marked->second.spills.begin(), marked->second.spills.end()};
    std::set<unsigned> all;
    for (const SassInstruction &instruction : code.instructions)
      all.insert(instruction.offset);
    return all;
  }

  /// A callee's lines continue with those of its call, as if it were inlined there. A routine that
  /// ptxas supplies has only those.
  unsigned definitionOf(Reached &function, unsigned at) {
    constexpr unsigned noLine = ~0U;
    if (module.sourceLines)
      return definitionWithoutPtx(function, at);
    const unsigned own =
        function.ptx ? function.ptx->at(function.ptxLines[at]).value_or(noLine) : noLine;
    if (own == noLine && function.caller == nullptr)
      return 0;
    if (const auto known = function.definitions.find(own); known != function.definitions.end())
      return known->second;
    Definition definition = own == noLine ? Definition{.moved = true} : function.ptx->all[own];
    if (function.caller != nullptr) {
      const unsigned call = definitionOf(*function.caller, function.call);
      llvm::append_range(definition.origin, trace.definitions[call].origin);
      for (InlineChain &use : definition.uses)
        llvm::append_range(use, trace.definitions[call].origin);
    }
    trace.definitions.push_back(std::move(definition));
    return function.definitions[own] = trace.definitions.size() - 1;
  }

  /// It has only the innermost line, and says nothing of the value.
  unsigned definitionWithoutPtx(const Reached &function, unsigned at) {
    const auto row =
        module.sourceLines->at(function.code->section, function.code->instructions[at].offset);
    if (!row || row->line == 0)
      return 0;
    const auto [entry, added] = byRow.try_emplace({row->file, row->line}, trace.definitions.size());
    if (added) {
      Location location = module.paths.locate(module.sourceLines->pathOf(row->file));
      location.line = row->line;
      trace.definitions.push_back({.origin = {location}, .hasResult = true});
    }
    return entry->second;
  }

  void addInstructions(Reached &function) {
    const SassFlow &flow = function.flow;
    function.firstInstruction = trace.instructions.size();
    function.firstLoop = trace.loops.size();
    for (const SassFlow::Loop &loop : flow.loops)
      trace.loops.push_back(
          {definitionOf(function, loop.latch), function.outerDepth() + loop.depth});
    const TracedInstruction call =
        function.caller ? trace.instructions[function.caller->firstInstruction + function.call]
                        : TracedInstruction{};
    // Nothing runs after the last reachable block: it is padding.
    const auto last =
        llvm::find_if(llvm::reverse(flow.blocks), std::mem_fn(&SassFlow::Block::reachable));
    for (unsigned at = 0; at < last->end; ++at) {
      const SassInstruction &instruction = function.code->instructions[at];
      const auto loop = flow.loopOf(at);
      const std::string label = instruction.labels.empty() ? "" : instruction.labels.back();
      trace.instructions.push_back(
          {.offset = instruction.offset,
           .label = at == 0 ? KernelName::ofSymbol(ptxSymbolOf(*function.code)).name : label,
           .text = instruction.text,
           .definition = definitionOf(function, at),
           .loop = loop ? function.firstLoop + *loop : call.loop,
           .startsLoop = loop && flow.blocks[flow.loops[*loop].header].begin == at,
           .registers = call.registers + function.values->counts[at].registers,
           .slots = call.slots + function.values->counts[at].slots});
    }
  }

  static std::vector<unsigned> deepestFirst(const Reached &function, const SassDefinitions &all) {
    std::vector<unsigned> instructions;
    for (const SassDefinition &definition : all)
      if (definition.instruction != SassDefinition::entry)
        instructions.push_back(definition.instruction);
    std::ranges::stable_sort(instructions, std::greater(), [&](unsigned at) {
      return std::pair(!isRematerialised(function.code->instructions[at]),
                       function.flow.depthOf(at));
    });
    return instructions;
  }

  /// The same as definitionOf(), unless the PTX on that line computes something else.
  unsigned valueDefinedBy(Reached &function, unsigned at) {
    const unsigned index = definitionOf(function, at);
    const SassInstruction &instruction = function.code->instructions[at];
    const auto section = module.cubin.functions.find(function.code->section);
    const unsigned parameter =
        section == module.cubin.functions.end() ? 0 : parameterReadBy(instruction, section->second);
    std::optional<Definition> other;
    if (parameter != 0)
      other = {.origin = trace.definitions[index].origin,
               .operation = Operation::Constant,
               .moved = true,
               .readsParameter = true,
               .parameter = parameter};
    else if (index != 0)
      other = correctedDefinition(instruction, trace.definitions[index]);
    if (!other)
      return index;
    const auto [entry, added] =
        corrected.try_emplace({index, other->operation, parameter}, trace.definitions.size());
    if (added)
      trace.definitions.push_back(std::move(*other));
    return entry->second;
  }

  TracedValue valueOf(Reached &function, const SassDefinitions &all) {
    constexpr size_t mostDefinitions = 8;
    const std::vector<unsigned> instructions = deepestFirst(function, all);
    TracedValue value{.fromCaller = instructions.empty() && function.caller != nullptr};
    for (const unsigned at : instructions)
      if (const unsigned definition = valueDefinedBy(function, at);
          definition != 0 && value.definitions.size() < mostDefinitions &&
          !llvm::is_contained(value.definitions, definition))
        value.definitions.push_back(definition);
    return value;
  }

  void addSpills(Reached &function) {
    for (const auto &accesses : function.values->spilledValues()) {
      SassDefinitions all;
      for (const SassValues::SlotAccess &access : accesses) {
        if (function.firstInstruction + access.instruction >= trace.instructions.size())
          continue;
        if (access.isStore)
          all.merge(function.values->definitionsOf(access));
        trace.accesses.push_back({function.firstInstruction + access.instruction,
                                  static_cast<unsigned>(trace.spilled.size()), access.bytes,
                                  access.isStore});
        auto &[inLoops, total] = spillsByBudget[function.budgetOf(access.instruction)];
        inLoops += function.depthOf(access.instruction) > 0 ? 1 : 0;
        ++total;
      }
      trace.spilled.push_back(valueOf(function, all));
    }
  }

  /// The budget with the costliest spills, or else the one with the fewest registers to spare.
  unsigned tightestBudget(const Reached &kernel) {
    std::map<unsigned, int> excess;
    for (const auto [at, budget] : llvm::enumerate(kernel.flow.budgets))
      if (budget != 0) {
        const int over = static_cast<int>(kernel.ownPressure(at) - budget);
        int &most = excess.try_emplace(budget, over).first->second;
        most = std::max(most, over);
      }
    const auto tightest = std::ranges::max_element(excess, {}, [&](const auto &entry) {
      return std::pair(spillsByBudget[entry.first], entry.second);
    });
    return tightest == excess.end() ? 0 : tightest->first;
  }

  /// A point in a loop is more useful to report, so it wins even with a few registers fewer.
  static unsigned peakOf(const Reached &function, unsigned budget) {
    constexpr unsigned loopBonus = 3;
    std::pair<unsigned, unsigned> best;
    for (const SassFlow::Block &block : function.flow.blocks)
      for (unsigned at = block.begin; block.reachable && at < block.end; ++at)
        if (const unsigned rank = function.pressure(at) + (block.loop ? loopBonus : 0);
            rank > best.first && (budget == 0 || function.flow.budgets[at] == budget))
          best = {rank, at};
    return best.second;
  }

  /// The definitions of the values that are live at the head of the loop around the instruction.
  std::set<unsigned> carriedAround(Reached &function, unsigned at) {
    std::set<unsigned> carried;
    if (const auto loop = function.flow.loopOf(at)) {
      const unsigned head = function.flow.blocks[function.flow.loops[*loop].header].begin;
      for (const Storage storage : function.values->liveAt(head))
        for (const unsigned definition :
             valueOf(function, function.values->definitionsBefore(head, storage)).definitions)
          carried.insert(definition);
    }
    return carried;
  }

  void addPeak(Reached &function) {
    constexpr Storage stackPointer = 1;
    const unsigned at = function.peak;
    if (!isRoutine(*function.code))
      trace.peak = function.firstInstruction + at;
    const std::set<unsigned> carried = carriedAround(function, at);
    std::set<SassDefinitions> inRegisters;
    for (const Storage storage : function.values->liveAt(at)) {
      const SassDefinitions all = function.values->definitionsBefore(at, storage);
      // A value can be in a register and in its slot at once.
      if (storage == stackPointer || (storage >= sassRegisterCount && inRegisters.contains(all)))
        continue;
      if (storage < sassRegisterCount)
        inRegisters.insert(all);
      TracedLive live{.value = valueOf(function, all), .inRoutine = isRoutine(*function.code)};
      if (live.value.fromCaller && storage >= sassRegisterCount)
        continue; // It is counted with the caller's values.
      if (!live.value.definitions.empty()) {
        const unsigned first = live.value.definitions.front();
        live.ptxLine = function.ptxLines[deepestFirst(function, all).front()];
        live.acrossLoop = carried.contains(first);
        live.inRoutine |= trace.definitions[first].operation == Operation::Divide &&
                          live.ptxLine == function.ptxLines[at];
      }
      trace.live.push_back(std::move(live));
    }
    const auto call = function.callees.find(at);
    if (call == function.callees.end())
      return;
    Reached &callee = *call->second;
    if (!isRoutine(*callee.code))
      trace.calls.push_back({KernelName::ofSymbol(ptxSymbolOf(*callee.code)).name,
                             definitionOf(function, at),
                             std::min(function.ownPressure(at), callee.pressure(callee.peak))});
    // The peak is at this call, which may not be the one that has stood for all.
    if (std::pair(callee.caller, callee.call) != std::pair(&function, at)) {
      callee.caller = &function;
      callee.call = at;
      callee.definitions.clear();
    }
    addPeak(callee);
  }

  const Module &module;
  std::map<const SassFunction *, Reached> reached;
  std::vector<Reached *> finished;
  /// The accesses in loops, and all of them.
  std::map<unsigned, std::pair<unsigned, unsigned>> spillsByBudget;
  std::map<std::tuple<unsigned, Operation, unsigned>, unsigned> corrected;
  std::map<std::pair<unsigned, unsigned>, unsigned> byRow;
  KernelTrace trace;
};

} // namespace

std::map<std::string, KernelTrace> traceKernels(const Strings &kernels, const DeviceCode &code,
                                                llvm::ArrayRef<SassFunction> sass) {
  Module module{.cubin = Cubin::read(code.cubin), .paths = code.paths, .sass = sass};
  if (code.ptx.empty())
    module.sourceLines = module.cubin.sourceLines();
  module.ptxLines = module.cubin.ptxLines();
  std::set<std::string> wanted;
  for (const SassFunction &function : sass)
    wanted.insert(ptxSymbolOf(function).str());
  readPtx(code.ptx, code.paths,
          [&](const PtxFunction &function, llvm::ArrayRef<PtxInstruction> instructions) {
            if (!function.frame.empty())
              module.withFrame.insert(function.symbol);
            if (wanted.contains(function.symbol))
              module.ptx.try_emplace(function.symbol, function.kernel ? function.symbol : "",
                                     instructions);
          });
  std::map<std::string, KernelTrace> traces;
  for (const SassFunction &function : sass)
    if (llvm::is_contained(kernels, function.symbol))
      traces[function.symbol] = Tracer(module).run(function);
  return traces;
}

} // namespace cuspill
