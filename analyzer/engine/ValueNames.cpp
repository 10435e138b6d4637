#include "engine/ValueNames.h"

namespace cuspill {
namespace {

using Frame = OutlineIndex::Frame;
using Holds = OutlineVariable::Holds;
using Type = Definition::Type;

/// An operand, and the level of the inlining chain whose function has its variable.
struct Binding {
  OutlineOperand operand;
  size_t level = 0;
};

/// Follows one definition up its inlining chain.
class Naming {
public:
  Naming(const Definition &definition, const OutlineIndex &index, std::optional<unsigned> kernel)
      : definition(definition), index(index), kernel(kernel) {
    for (const Location &line : definition.origin)
      frames.push_back(&index.at(line));
  }

  NamedValue run() const {
    if (const OutlineVariable *parameter = kernelParameter();
        parameter && definition.readsParameter)
      return named(*parameter, ValueRole::Variable);
    if (auto value = written())
      return std::move(*value);
    NamedValue value{{.location = index.authorsLine(definition.origin)}};
    if (!definition.builtin.empty()) {
      value.name = definition.builtin;
      value.role = ValueRole::Variable;
    } else if (definition.operation == Operation::Load || definition.feedsAddress) {
      value.role = definition.operation == Operation::Load ? ValueRole::Loaded : ValueRole::Address;
      value.variable = accessed();
      value.name = value.variable ? value.variable->name : "";
    }
    return value;
  }

  /// Whether its innermost line in the project writes several variables that it could be.
  bool isAmbiguous() const {
    for (size_t level = 0; level < frames.size(); ++level)
      if (frames[level]->function)
        return !chosenAt(level) &&
               llvm::any_of(frames[level]->statements, [&](const auto *statement) {
                 return llvm::any_of(statement->writes, [&](const OutlineWrite &write) {
                   return fit(write, resolved({write.target, level}), level) > 0;
                 });
               });
    return false;
  }

  /// Whether its outermost line is a statement that no use of it shares.
  bool hasOwnStatement() const {
    return !frames.empty() && !frames.back()->statements.empty() &&
           llvm::none_of(definition.uses, [&](const InlineChain &use) {
             return !use.empty() && use.back().sameLine(definition.origin.back());
           });
  }

  /// The kernel parameter that the PTX shows the value to come from. Null if there is none.
  const OutlineVariable *kernelParameter() const {
    if (definition.parameter != 0)
      for (const OutlineVariable &variable : index.outline.variables)
        if (variable.function == kernel && variable.parameter == definition.parameter)
          return &variable;
    return nullptr;
  }

private:
  const OutlineVariable &variableOf(const OutlineOperand &operand) const {
    return index.outline.variables[operand.variable];
  }

  static NamedValue named(const OutlineVariable &variable, ValueRole role) {
    return {{variable.name, variable.location, role}, &variable};
  }

  /// What the caller has passed for a parameter. Absent if its line has no such call, or several
  /// that pass different things.
  std::optional<Binding> argumentFor(const OutlineVariable &parameter, size_t level) const {
    // A lambda can write a parameter of the function around it, which is further up the chain.
    while (level < frames.size() && frames[level]->function != parameter.function)
      ++level;
    if (++level >= frames.size())
      return std::nullopt;
    std::set<OutlineOperand> passed;
    for (const OutlineStatement *statement : frames[level]->statements)
      for (const OutlineCall &call : statement->calls)
        if (call.callee == parameter.function && parameter.parameter == OutlineVariable::object)
          passed.insert(call.object);
        else if (call.callee == parameter.function && parameter.parameter <= call.arguments.size())
          passed.insert(call.arguments[parameter.parameter - 1]);
    return passed.size() == 1 ? std::optional(Binding{*passed.begin(), level}) : std::nullopt;
  }

  /// Replaces a reference, or the target of a pointer parameter, with what the callers have passed.
  /// The operand becomes unknown for a temporary, such as an object that is being returned.
  Binding resolved(Binding binding) const {
    while (binding.operand.known()) {
      const OutlineVariable &variable = variableOf(binding.operand);
      const bool throughPointer = binding.operand.memory && variable.holds == Holds::Pointer &&
                                  !variable.reference && variable.parameter != 0;
      const auto argument = variable.reference || throughPointer
                                ? argumentFor(variable, binding.level)
                                : std::nullopt;
      if (!argument || (!argument->operand.known() && binding.operand.memory))
        break;
      const bool memory = argument->operand.memory || (binding.operand.memory && !throughPointer);
      binding = {{argument->operand.variable, memory}, argument->level};
    }
    return binding;
  }

  /// Whether the value outlives the line at that level, so that it is that line's result.
  bool outlives(size_t level) const {
    // A math function is inlined without lines of its own, and has branches that join.
    if (definition.carried && llvm::all_of(frames[level]->statements, [](const auto *statement) {
          return statement->math.empty();
        }))
      return true;
    const auto outer = llvm::ArrayRef(definition.origin).drop_front(level);
    return llvm::any_of(definition.uses, [&](llvm::ArrayRef<Location> use) {
      return !std::ranges::equal(outer, use.take_back(outer.size()), &Location::sameLine);
    });
  }

  bool operationAgrees(Operation written, size_t level) const {
    if (definition.operation == Operation::Constant || written == Operation::Constant)
      return definition.operation == written && !definition.moved;
    if (definition.operation == Operation::Load)
      return (written == Operation::Load && (outlives(level) || !definition.feedsAddress)) ||
             (written == Operation::Other && outlives(level));
    if (!definition.builtin.empty())
      return written == Operation::Other && outlives(level);
    // All that a plain load computes, apart from its address, is a conversion.
    return written != Operation::Load ||
           (definition.operation == Operation::Other && !definition.feedsAddress);
  }

  bool typeAgrees(const OutlineVariable &variable, size_t level) const {
    if (variable.counter && !definition.carried)
      return false;
    if (definition.type == Type::Float || definition.type == Type::Double)
      return variable.holds != Holds::Integer && variable.holds != Holds::Pointer;
    // An integer that is only used on this line, such as a descriptor, is no part of a tile.
    if (definition.moved && (definition.wide || definition.type == Type::Integer) &&
        (variable.holds == Holds::Float || variable.holds == Holds::Struct))
      return false;
    if (!definition.feedsAddress || variable.holds == Holds::Pointer ||
        variable.holds == Holds::StructWithPointer)
      return true;
    if (definition.operation == Operation::Load)
      return variable.holds != Holds::Float;
    const bool touchesMemory = llvm::any_of(
        frames[level]->statements, [](const auto *each) { return !each->accesses.empty(); });
    return variable.holds == Holds::Integer && !definition.pointer &&
           (outlives(level) || !touchesMemory);
  }

  /// Zero if the write cannot be what the definition computes.
  unsigned fit(const OutlineWrite &write, const Binding &target, size_t level) const {
    if (!operationAgrees(write.operation, level) || target.operand.memory)
      return 0;
    const unsigned sameOperation = write.operation == definition.operation ? 1 : 0;
    if (!target.operand.known())
      return definition.pointer && write.operation == Operation::Load ? 0 : 7 + sameOperation;
    const OutlineVariable &variable = variableOf(target.operand);
    if (variable.name.empty() || !typeAgrees(variable, level))
      return 0;
    const bool otherType = definition.type == Type::Integer && variable.holds == Holds::Float;
    return 1 + (otherType ? 0 : 4) + (variable.counter == definition.steps ? 2 : 0) + sameOperation;
  }

  struct Choice {
    Binding target;
    Operation operation = Operation::Other;
  };

  /// The write of that level's line that fits best. Absent if none does, or if two variables tie.
  std::optional<Choice> chosenAt(size_t level) const {
    unsigned best = 0;
    std::optional<Choice> choice;
    for (const OutlineStatement *statement : frames[level]->statements)
      for (const OutlineWrite &write : statement->writes) {
        const Binding target = resolved({write.target, level});
        const unsigned score = fit(write, target, level);
        if (score > best)
          choice = {target, write.operation};
        else if (score == best && choice && choice->target.operand != target.operand)
          choice.reset();
        best = std::max(best, score);
      }
    return choice;
  }

  bool isLastStep(Operation written, size_t level) const {
    if (level > 0) // It is the result of a call.
      return written == Operation::Other || written == Operation::Load;
    // Integer arithmetic is rewritten too freely for its last step to be recognised.
    return written == definition.operation || written == Operation::Other ||
           definition.operation == Operation::Other || definition.type == Type::Integer;
  }

  /// A copy has no instruction, so the value that is computed for a staging variable lives on in
  /// the variable to which it is copied.
  Binding afterCopies(Binding binding) const {
    constexpr unsigned mostCopies = 3;
    for (unsigned copies = 0; copies < mostCopies; ++copies) {
      const Binding next = resolved({variableOf(binding.operand).copiedTo, binding.level});
      if (!next.operand.known() || next.operand.memory || variableOf(next.operand).name.empty())
        break;
      binding = next;
    }
    return binding;
  }

  /// A callee's local that is returned keeps its own name only if the caller gives it none.
  std::optional<NamedValue> written() const {
    std::optional<NamedValue> found;
    bool exact = !definition.moved;
    for (size_t level = 0; level < frames.size(); ++level) {
      if (!frames[level]->function)
        continue;
      const auto choice = chosenAt(level);
      if (!choice)
        break;
      exact &= outlives(level) && isLastStep(choice->operation, level);
      if (found && !exact && found->role == ValueRole::Variable)
        break;
      if (!choice->target.operand.known()) {
        // For a constructor or an operator on a temporary, the caller's line is the next to read.
        level = std::max(level + 1, choice->target.level) - 1;
        continue;
      }
      const Binding target = afterCopies(choice->target);
      const OutlineVariable &variable = variableOf(target.operand);
      found = named(variable, exact ? ValueRole::Variable : ValueRole::PartialResult);
      if (!variable.returned)
        break;
      level = target.level;
    }
    return found;
  }

  /// Whether the PTX shows that the address leads into the variable.
  bool isBase(const OutlineVariable &variable) const {
    if (definition.parameter != 0)
      return variable.function == kernel && (variable.parameter == definition.parameter ||
                                             variable.derivedFrom == definition.parameter);
    return definition.symbol == variable.name ||
           StringRef(definition.symbol)
               .contains(std::to_string(variable.name.size()) + variable.name);
  }

  /// The one variable through which the innermost line that touches memory can have done so.
  const OutlineVariable *accessed() const {
    for (const auto [level, frame] : llvm::enumerate(frames)) {
      std::set<const OutlineVariable *> all;
      for (const OutlineStatement *statement : frame->statements)
        for (const OutlineOperand &access : statement->accesses)
          if (const OutlineOperand operand = resolved({access, level}).operand;
              operand.known() && !variableOf(operand).name.empty() &&
              (operand.memory || variableOf(operand).holds == Holds::StructWithPointer))
            all.insert(&variableOf(operand));
      if (all.empty())
        continue;
      if (all.size() > 1)
        std::erase_if(all, [&](const OutlineVariable *each) { return !isBase(*each); });
      return all.size() == 1 && !isAnotherParameter(**all.begin()) ? *all.begin() : nullptr;
    }
    return nullptr;
  }

  /// An instruction that is moved can keep the line of its new neighbour.
  bool isAnotherParameter(const OutlineVariable &variable) const {
    return definition.parameter != 0 && variable.function == kernel && variable.parameter != 0 &&
           variable.parameter != definition.parameter;
  }

  const Definition &definition;
  const OutlineIndex &index;
  std::optional<unsigned> kernel;
  std::vector<const Frame *> frames;
};

/// Lower is better.
auto rankOf(const NamedValue &value) {
  return std::pair(value.name.empty() ? ValueRole::Temporary : value.role, !value.location.known());
}

} // namespace

NamedValue ValueNames::nameOf(const Definition &definition) const {
  const Naming own(definition, index, kernel);
  NamedValue value = own.run();
  // A value that its own line does not explain is a part of what the lines of its uses compute, if
  // they agree. That does not hold for a float that has a line of its own: it is that line's
  // result, which the uses merely read.
  const bool isFloat = definition.type == Type::Float || definition.type == Type::Double;
  if (value.name.empty() && definition.operation != Operation::Load && !own.isAmbiguous() &&
      !(isFloat && own.hasOwnStatement())) {
    std::map<const OutlineVariable *, NamedValue> fromUses;
    for (const InlineChain &use : definition.uses) {
      Definition moved = definition;
      moved.origin = use;
      moved.uses.clear();
      moved.moved = true;
      moved.carried = false;
      if (NamedValue other = Naming(moved, index, kernel).run(); other.variable != nullptr)
        fromUses.try_emplace(other.variable, std::move(other));
    }
    if (fromUses.size() == 1)
      value = fromUses.begin()->second;
  }
  if (const OutlineVariable *base = own.kernelParameter();
      base != nullptr && value.name.empty() && value.role != ValueRole::Temporary)
    value = {{base->name, base->location, value.role}, base};
  value.definition = &definition;
  if (value.variable == nullptr || value.location != value.variable->location)
    value.location.column = 0; // nvcc gives the column of the line's first statement.
  return value;
}

NamedValue ValueNames::of(const TracedValue &value) {
  NamedValue best{{.role = value.fromCaller ? ValueRole::CallersRegister : ValueRole::Temporary},
                  nullptr,
                  &trace.definitions.front()};
  for (const auto [position, definition] : llvm::enumerate(value.definitions)) {
    const auto [entry, added] = known.try_emplace(definition);
    if (added)
      entry->second = nameOf(trace.definitions[definition]);
    NamedValue named = entry->second;
    // A parameter that is only the first value of something that changes is not that thing.
    if (named.definition->readsParameter && value.definitions.size() > 1) {
      if (!best.name.empty() || named.variable == nullptr ||
          named.variable->holds != Holds::Pointer)
        continue;
      named.role = ValueRole::Address;
    }
    if (position == 0 || rankOf(named) < rankOf(best))
      best = std::move(named);
  }
  return best;
}

} // namespace cuspill
