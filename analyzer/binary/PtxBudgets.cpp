#include "binary/PtxBudgets.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSwitch.h>

#include <map>
#include <set>

namespace cuspill {
namespace {

constexpr unsigned threadsPerWarpgroup = 128;
constexpr unsigned mostWarpgroups = 8;

/// The registers whose values are known. A predicate is 0 or 1.
using Values = std::map<StringRef, int64_t>;

std::optional<int64_t> valueOf(StringRef operand, const Values &values) {
  const bool negated = operand.consume_front("!");
  if (int64_t number = 0; llvm::to_integer(operand.rtrim('U'), number))
    return number;
  const auto known = values.find(operand);
  if (known == values.end())
    return std::nullopt;
  return negated ? int64_t{known->second == 0} : known->second;
}

std::optional<int64_t> compared(StringRef opcode, int64_t a, int64_t b) {
  const bool isUnsigned = opcode.contains(".u");
  const auto order = isUnsigned ? static_cast<uint32_t>(a) <=> static_cast<uint32_t>(b) : a <=> b;
  return llvm::StringSwitch<std::optional<int64_t>>(opcode.split('.').second.split('.').first)
      .Case("eq", order == 0)
      .Case("ne", order != 0)
      .Cases({"lt", "lo"}, order < 0)
      .Cases({"le", "ls"}, order <= 0)
      .Cases({"gt", "hi"}, order > 0)
      .Cases({"ge", "hs"}, order >= 0)
      .Default(std::nullopt);
}

/// Only 32-bit integer arithmetic is followed, so no product overflows.
std::optional<int64_t> computed(const DecodedPtx &instruction, int64_t a, int64_t b) {
  constexpr int64_t widestShift = 31;
  const StringRef name = instruction.name();
  if (name == "setp")
    return compared(instruction.opcode, a, b);
  if ((name == "shr" || name == "div" || name == "rem") && (a < 0 || b <= 0))
    return std::nullopt;
  if (name == "div" || name == "rem")
    return name == "div" ? a / b : a % b;
  const int64_t shift = std::clamp<int64_t>(b, 0, widestShift);
  return llvm::StringSwitch<std::optional<int64_t>>(
             instruction.opcode.starts_with("mul.lo") ? instruction.opcode.take_front(6) : name)
      .Case("add", a + b)
      .Case("sub", a - b)
      .Case("mul.lo", a * b)
      .Case("and", a & b)
      .Case("or", a | b)
      .Case("xor", a ^ b)
      .Case("shl", a * (int64_t{1} << shift))
      .Case("shr", a >> shift)
      .Default(std::nullopt);
}

std::optional<int64_t> resultOf(const DecodedPtx &instruction, const Values &values) {
  if (instruction.opcode.contains(".f") || instruction.opcode.contains("64") ||
      instruction.inputs().empty())
    return std::nullopt;
  llvm::SmallVector<std::optional<int64_t>, 4> inputs;
  for (const StringRef operand : instruction.inputs()) {
    const auto value = valueOf(operand, values);
    inputs.push_back(value ? std::optional<int64_t>(static_cast<int32_t>(*value)) : std::nullopt);
  }
  // A shuffle from lane 0 gives the value that is followed here, which is that lane's.
  if (instruction.is("shfl"))
    return instruction.opcode.contains(".idx") && inputs.size() > 1 && inputs[1] == 0
               ? inputs[0]
               : std::nullopt;
  if (!llvm::all_of(inputs, [](const auto &input) { return input.has_value(); }))
    return std::nullopt;
  if (inputs.size() == 1 && instruction.opcode == "not.pred")
    return int64_t{inputs[0] == 0};
  if (inputs.size() == 1)
    return instruction.is("mov") ? inputs[0] : std::nullopt;
  if (instruction.is("selp") && inputs.size() == 3)
    return inputs[2] != 0 ? inputs[0] : inputs[1];
  return inputs.size() == 2 ? computed(instruction, *inputs[0], *inputs[1]) : std::nullopt;
}

/// Constant propagation for the first thread of one warpgroup, up to its first setmaxnreg.
class WarpgroupWalk {
public:
  WarpgroupWalk(llvm::ArrayRef<DecodedPtx> code, const llvm::StringMap<size_t> &labels)
      : code(code), labels(labels) {}

  unsigned budgetOf(unsigned warpgroup) {
    reach(0, {{"%tid.x", warpgroup * threadsPerWarpgroup}});
    while (!pending.empty()) {
      const size_t start = pending.extract(pending.begin()).value();
      walk(start, entries[start]);
    }
    return budgets.size() == 1 ? *budgets.begin() : 0;
  }

private:
  void reach(size_t at, const Values &values) {
    const auto [entry, added] = entries.try_emplace(at, values);
    const auto differs = [&](const auto &known) {
      return valueOf(known.first, values) != known.second;
    };
    if (added || std::erase_if(entry->second, differs) > 0)
      pending.insert(at);
  }

  void walk(size_t start, Values values) {
    for (size_t at = start; at < code.size(); ++at) {
      const DecodedPtx &instruction = code[at];
      if (at != start && !instruction.source->labels.empty()) {
        reach(at, values);
        return;
      }
      const StringRef guard = instruction.source->guard;
      const std::optional<int64_t> runs = guard.empty() ? 1 : valueOf(guard, values);
      if (runs == 0)
        continue;
      if (leaves(instruction, values) && runs)
        return;
      const auto result = runs ? resultOf(instruction, values) : std::nullopt;
      for (const StringRef name : instruction.results())
        values.erase(name);
      if (result && instruction.resultCount > 0)
        values[instruction.results().front()] = *result;
    }
  }

  /// Whether the instruction ends this path if it runs.
  bool leaves(const DecodedPtx &instruction, const Values &values) {
    const StringRef operand = instruction.operands.empty() ? "" : instruction.operands.front();
    if (instruction.is("setmaxnreg"))
      budgets.insert(valueOf(operand, values).value_or(0));
    else if (instruction.is("bra") && labels.contains(operand))
      reach(labels.lookup(operand), values);
    else if (instruction.is("brx"))
      budgets.insert(0);
    else // A thread that ends first has no budget to wait for. A label in an asm is its own affair.
      return instruction.is("ret") || instruction.is("exit") || instruction.is("trap");
    return true;
  }

  llvm::ArrayRef<DecodedPtx> code;
  const llvm::StringMap<size_t> &labels;
  std::map<size_t, Values> entries;
  std::set<size_t> pending;
  std::set<unsigned> budgets;
};

} // namespace

std::vector<unsigned> warpgroupBudgets(llvm::ArrayRef<PtxInstruction> kernel) {
  std::vector<DecodedPtx> code;
  llvm::StringMap<size_t> labels;
  for (const PtxInstruction &instruction : kernel) {
    for (const StringRef label : instruction.labels)
      if (label.starts_with("$")) // Those of an asm statement repeat in each copy of it.
        labels[label] = code.size();
    code.push_back(decode(instruction));
  }
  std::vector<unsigned> budgets;
  for (unsigned warpgroup = 0; warpgroup < mostWarpgroups; ++warpgroup)
    budgets.push_back(WarpgroupWalk(code, labels).budgetOf(warpgroup));
  return budgets;
}

} // namespace cuspill
