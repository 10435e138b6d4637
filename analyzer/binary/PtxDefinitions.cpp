#include "binary/PtxDefinitions.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/ADT/StringSwitch.h>

namespace cuspill {
namespace {

using Type = Definition::Type;

bool isRegister(StringRef operand) { return operand.starts_with("%"); }

std::string builtinIn(const DecodedPtx &instruction) {
  if (!instruction.is("mov") || instruction.inputs().size() != 1)
    return "";
  const auto [name, dimension] = instruction.inputs().front().split('.');
  const StringRef spelt = llvm::StringSwitch<StringRef>(name)
                              .Case("%tid", "threadIdx")
                              .Case("%ctaid", "blockIdx")
                              .Case("%ntid", "blockDim")
                              .Case("%nctaid", "gridDim")
                              .Default("");
  return spelt.empty() ? "" : (spelt + "." + dimension).str();
}

/// The first type in an opcode is that of the result. A move or a load does not tell the type,
/// since the compiler moves floats as integers too.
Type typeOf(const DecodedPtx &instruction) {
  const bool moves = llvm::is_contained({"ld", "mov", "selp", "shfl", "prmt"}, instruction.name());
  for (const StringRef part : llvm::split(instruction.opcode, '.')) {
    if (part == "f64")
      return Type::Double;
    if (llvm::is_contained({"f32", "f16", "f16x2", "bf16", "bf16x2"}, part))
      return Type::Float;
    if (llvm::is_contained({"s16", "u16", "s32", "u32", "s64", "u64"}, part))
      return moves ? Type::Unknown : Type::Integer;
  }
  return Type::Unknown;
}

Operation operationOf(const DecodedPtx &instruction) {
  if (instruction.is("mov") && llvm::none_of(instruction.inputs(), isRegister))
    return Operation::Constant;
  return llvm::StringSwitch<Operation>(instruction.name())
      .Cases({"ld", "ldu", "ldmatrix", "tex", "tld4", "suld"}, Operation::Load)
      .Cases({"add", "sub", "fma", "mad"}, Operation::Add)
      .Cases({"mul", "shl"}, Operation::Multiply)
      .Cases({"div", "rem", "rcp", "sqrt"},
             instruction.opcode.contains(".approx") ? Operation::Other : Operation::Divide)
      .Default(Operation::Other);
}

bool isIntegerArithmetic(const DecodedPtx &instruction) {
  const Type type = typeOf(instruction);
  return type != Type::Float && type != Type::Double &&
         llvm::is_contained({"add", "sub", "mad", "mul", "shl", "shr", "or", "and", "xor", "cvt",
                             "cvta", "mov", "selp", "bfi", "neg", "min", "max"},
                            instruction.name());
}

bool isCopy(const DecodedPtx &instruction) {
  return (instruction.is("mov") || instruction.is("cvta")) && builtinIn(instruction).empty() &&
         llvm::any_of(instruction.inputs(), isRegister);
}

/// The object that a register points into.
struct Base {
  unsigned parameter = 0;
  StringRef symbol;
};

class DataFlow {
public:
  DataFlow(StringRef kernel, llvm::ArrayRef<PtxInstruction> instructions) : kernel(kernel) {
    for (const PtxInstruction &instruction : instructions)
      code.push_back(decode(instruction));
    for (const DecodedPtx &instruction : code) {
      for (const StringRef result : llvm::make_filter_range(instruction.results(), isRegister))
        writers[result].push_back(&instruction);
      for (const StringRef input : llvm::make_filter_range(instruction.inputs(), isRegister))
        readers[input].push_back(&instruction);
    }
    findAddresses();
    findBases();
  }

  Definition describe(const DecodedPtx &instruction) const {
    Definition definition{.origin = *instruction.source->origin,
                          .operation = operationOf(instruction),
                          .type = typeOf(instruction),
                          .builtin = builtinIn(instruction)};
    const StringRef result = instruction.resultCount == 0 ? "" : instruction.results().front();
    definition.hasResult = instruction.resultCount > 0;
    definition.accessesMemory = instruction.address && !instruction.opcode.contains(".param");
    definition.wide = definition.type != Type::Double && result.starts_with("%rd");
    definition.feedsAddress = feedAddresses.contains(result);
    definition.pointer = addresses.contains(result) ||
                         (definition.feedsAddress && definition.wide && bases.contains(result));
    definition.readsParameter = parameterIn(instruction) != 0;
    const Base base =
        definition.operation == Operation::Load && !definition.readsParameter && instruction.address
            ? bases.lookup(instruction.operands[*instruction.address])
            : bases.lookup(result);
    definition.parameter = definition.readsParameter ? parameterIn(instruction) : base.parameter;
    definition.symbol = base.symbol;
    for (const StringRef each : instruction.results())
      addUses(each, definition, 0);
    definition.steps = definition.carried && instruction.is("add") &&
                       !isRegister(instruction.operands.back()) && definition.type == Type::Integer;
    if (definition.origin.empty()) {
      definition.origin = firstLineAfter(result, 0);
      definition.moved = true;
    }
    return definition;
  }

  std::vector<DecodedPtx> code;

private:
  using Instructions = llvm::SmallVector<const DecodedPtx *, 2>;

  static llvm::ArrayRef<const DecodedPtx *> in(const llvm::StringMap<Instructions> &map,
                                               StringRef name) {
    const auto found = map.find(name);
    return found == map.end() ? llvm::ArrayRef<const DecodedPtx *>() : found->second;
  }

  unsigned parameterIn(const DecodedPtx &instruction) const {
    unsigned position = 0;
    StringRef name = instruction.address ? instruction.operands[*instruction.address] : "";
    return !kernel.empty() && instruction.is("ld") && name.consume_front(kernel) &&
                   name.consume_front("_param_") && llvm::to_integer(name, position, 10)
               ? position + 1
               : 0;
  }

  void findAddresses() {
    std::vector<StringRef> pending;
    for (const DecodedPtx &instruction : code)
      if (instruction.address &&
          addresses.insert(instruction.operands[*instruction.address]).second)
        pending.push_back(instruction.operands[*instruction.address]);
    while (!pending.empty()) {
      const StringRef name = pending.back();
      pending.pop_back();
      if (!feedAddresses.insert(name).second)
        continue;
      for (const DecodedPtx *writer : in(writers, name))
        if (isIntegerArithmetic(*writer))
          llvm::copy_if(writer->inputs(), std::back_inserter(pending), isRegister);
    }
  }

  /// A 64-bit parameter may be a size too, so only a cvta shows that it is a pointer. Sums and
  /// copies keep the base, and two passes reach the registers that loops carry.
  void findBases() {
    for (unsigned pass = 0; pass < 2; ++pass)
      for (const DecodedPtx &instruction : code) {
        if (instruction.resultCount != 1 ||
            !llvm::is_contained({"add", "mov", "cvta", "cvt", "selp"}, instruction.name()))
          continue;
        for (const StringRef input : instruction.inputs())
          if (const auto base = baseOf(instruction, input))
            bases.try_emplace(instruction.results().front(), *base);
      }
  }

  std::optional<Base> baseOf(const DecodedPtx &instruction, StringRef input) const {
    if (!isRegister(input))
      return instruction.is("mov") && (llvm::isAlpha(input.front()) || input.front() == '_')
                 ? std::optional(Base{.symbol = input})
                 : std::nullopt;
    if (const auto known = bases.find(input); known != bases.end())
      return known->second;
    const auto loads = in(writers, input);
    if (instruction.is("cvta") && loads.size() == 1 && parameterIn(*loads.front()) != 0)
      return Base{.parameter = parameterIn(*loads.front())};
    return std::nullopt;
  }

  /// A copy's line says nothing, so its own uses count in its place.
  void addUses(StringRef name, Definition &definition, unsigned depth) const {
    constexpr unsigned deepest = 3;
    constexpr size_t mostReaders = 16;
    definition.carried |= in(writers, name).size() > 1;
    for (const DecodedPtx *reader : in(readers, name).take_front(mostReaders)) {
      const InlineChain &origin = *reader->source->origin;
      if (isCopy(*reader) && depth < deepest)
        for (const StringRef result : reader->results())
          addUses(result, definition, depth + 1);
      else if (!origin.empty() && origin != definition.origin &&
               !llvm::is_contained(definition.uses, origin))
        definition.uses.push_back(origin);
    }
  }

  InlineChain firstLineAfter(StringRef name, unsigned depth) const {
    constexpr unsigned deepest = 6;
    const auto all = in(readers, name);
    for (const DecodedPtx *reader : all)
      if (!reader->source->origin->empty() && !isCopy(*reader))
        return *reader->source->origin;
    if (depth == deepest || all.empty() || all.front()->resultCount == 0)
      return {};
    return firstLineAfter(all.front()->results().front(), depth + 1);
  }

  StringRef kernel;
  llvm::StringMap<Instructions> writers;
  llvm::StringMap<Instructions> readers;
  llvm::StringSet<> addresses;
  llvm::StringSet<> feedAddresses;
  llvm::StringMap<Base> bases;
};

} // namespace

PtxDefinitions::PtxDefinitions(StringRef kernel, llvm::ArrayRef<PtxInstruction> instructions) {
  constexpr size_t mostUses = 6;
  const DataFlow flow(kernel, instructions);
  std::map<std::pair<InlineChain, std::string>, unsigned> kinds;
  for (const DecodedPtx &instruction : flow.code) {
    if (instruction.opcode.starts_with("wgmma.fence"))
      wgmmaAfterFence[instruction.source->lastLine];
    else if (instruction.opcode.starts_with("wgmma.mma_async") && !wgmmaAfterFence.empty())
      wgmmaAfterFence.rbegin()->second.push_back(instruction.source->lastLine);
    Definition one = flow.describe(instruction);
    const std::string kind =
        formatted("{0} {1}{2}{3}{4} {5} {6} {7}", instruction.opcode, one.feedsAddress, one.pointer,
                  one.steps, one.moved, one.parameter, one.symbol, one.builtin);
    const auto [entry, added] = kinds.try_emplace({one.origin, kind}, all.size());
    const std::vector<InlineChain> uses = std::exchange(one.uses, {});
    const bool carried = one.carried;
    Definition &definition = added ? all.emplace_back(std::move(one)) : all[entry->second];
    definition.carried |= carried;
    for (const InlineChain &use : uses)
      if (definition.uses.size() < mostUses && !llvm::is_contained(definition.uses, use))
        definition.uses.push_back(use);
    // An asm statement can put several instructions on a line. The last has its result.
    byLine[instruction.source->lastLine] = {instruction.source->firstLine, entry->second};
  }
}

std::optional<unsigned> PtxDefinitions::at(unsigned ptxLine) const {
  const auto found = byLine.lower_bound(ptxLine);
  if (found == byLine.end() || found->second.first > ptxLine)
    return std::nullopt;
  return found->second.definition;
}

} // namespace cuspill
