// Names a value of the machine code after the variable that its line computes. Start at
// ValueNames::of().
//
// nvcc's line information has no variables, and one position for a whole line. A value gets a name
// only if exactly one variable that the line writes agrees with the PTX instruction: in its type,
// in its last operation, and in whether an address is made from it. A write through a reference, or
// a `return`, leads on to the line of the call.
#pragma once

#include "binary/KernelTrace.h"
#include "engine/OutlineIndex.h"

namespace cuspill {

struct NamedValue : SourceValue {
  /// Null for a built-in variable, and where there is no name.
  const OutlineVariable *variable = nullptr;
  /// The definition that gave the name. It has no line if the value has none.
  const Definition *definition = nullptr;
};

class ValueNames {
public:
  /// `kernel` is the place of the kernel's name.
  ValueNames(const KernelTrace &trace, const OutlineIndex &index, const Location &kernel)
      : trace(trace), index(index), kernel(index.at(kernel).function) {}

  /// Of the value's definitions, the first that says the most decides.
  NamedValue of(const TracedValue &value);

private:
  NamedValue nameOf(const Definition &definition) const;

  const KernelTrace &trace;
  const OutlineIndex &index;
  std::optional<unsigned> kernel;
  std::map<unsigned, NamedValue> known;
};

} // namespace cuspill
