// What the AST says about each line of the device code: which variables it writes, what it reads
// from memory and what it calls. With it, a line of the machine code leads to a variable. Start at
// Outline.
#pragma once

#include "model/Location.h"

namespace cuspill {

/// The last step in computing a value.
enum class Operation : uint8_t { Load, Add, Multiply, Divide, Constant, Other };

/// A part of a variable, or the memory to which it points.
struct OutlineOperand {
  static constexpr unsigned none = ~0U;

  /// An index into Outline::variables.
  unsigned variable = none;
  /// It is the memory behind the variable: a pointer's target, or a shared or global variable.
  bool memory = false;

  bool known() const { return variable != none; }
  auto operator<=>(const OutlineOperand &) const = default;
};
inline auto fields(OutlineOperand &v) { return std::tie(v.variable, v.memory); }

struct OutlineVariable {
  /// What the variable, or each of its elements, holds.
  enum class Holds : uint8_t { Float, Integer, Pointer, Struct, StructWithPointer };
  /// The value of `parameter` for the object of a member function.
  static constexpr unsigned object = ~0U;

  /// Empty for `this`.
  std::string name;
  Location location;
  Holds holds = Holds::Integer;
  bool aggregate = false;
  /// For an array, if all instantiations agree on them; else zero.
  unsigned elements = 0;
  unsigned elementBytes = 0;
  /// An index into Outline::functions. For a global variable it is out of range.
  unsigned function = ~0U;
  /// The position, from 1, among its function's parameters; zero for a local.
  unsigned parameter = 0;
  /// A parameter that stands for something of the caller's.
  bool reference = false;
  /// Its function returns it.
  bool returned = false;
  /// The header of a `for` steps it.
  bool counter = false;
  /// For a local pointer, the position of the parameter from which it is initialised, or zero.
  unsigned derivedFrom = 0;
  /// For a local that is copied to exactly one variable that outlives it, that variable.
  OutlineOperand copiedTo;
};
inline auto fields(OutlineVariable &v) {
  return std::tie(v.name, v.location, v.holds, v.aggregate, v.elements, v.elementBytes, v.function,
                  v.parameter, v.reference, v.returned, v.counter, v.derivedFrom, v.copiedTo);
}

struct OutlineWrite {
  /// Unknown for the value of a `return`.
  OutlineOperand target;
  Operation operation = Operation::Other;

  bool operator==(const OutlineWrite &) const = default;
};
inline auto fields(OutlineWrite &v) { return std::tie(v.target, v.operation); }

/// A call to a function of the outline.
struct OutlineCall {
  /// An index into Outline::functions.
  unsigned callee = 0;
  Location location;
  /// What each reference or pointer parameter stands for.
  OutlineOperand object;
  std::vector<OutlineOperand> arguments;

  bool operator==(const OutlineCall &) const = default;
};
inline auto fields(OutlineCall &v) { return std::tie(v.callee, v.location, v.object, v.arguments); }

/// A statement without the statements nested in it. For a loop or an `if` it is the header.
struct OutlineStatement {
  unsigned firstLine = 0;
  unsigned lastLine = 0;
  std::vector<OutlineWrite> writes;
  /// The memory that it reads, writes or passes a pointer to.
  std::vector<OutlineOperand> accesses;
  std::vector<OutlineCall> calls;
  /// Its first call of a math function that has a slow, precise form, such as "sinf".
  std::string math;
  Location mathAt;
  /// It converts a float to a double implicitly.
  bool widens = false;
};
inline auto fields(OutlineStatement &v) {
  return std::tie(v.firstLine, v.lastLine, v.writes, v.accesses, v.calls, v.math, v.mathAt,
                  v.widens);
}

struct OutlineLoop {
  /// The `for`, `while` or `do`.
  Location location;
  unsigned lastLine = 0;
  /// A pragma asks for unrolling.
  bool unrolled = false;

  bool operator==(const OutlineLoop &) const = default;
};
inline auto fields(OutlineLoop &v) { return std::tie(v.location, v.lastLine, v.unrolled); }

/// A function as it is written. All instantiations of a template share one.
struct OutlineFunction {
  /// Unqualified.
  std::string name;
  /// Its name, or a lambda's introducer.
  Location location;
  unsigned lastLine = 0;
  unsigned lastColumn = 0;
  std::vector<OutlineStatement> statements;
  /// An outer loop comes before its inner loops.
  std::vector<OutlineLoop> loops;
};
inline auto fields(OutlineFunction &v) {
  return std::tie(v.name, v.location, v.lastLine, v.lastColumn, v.statements, v.loops);
}

/// The functions that one file's kernels reach, without those in library headers.
struct Outline {
  std::vector<OutlineVariable> variables;
  std::vector<OutlineFunction> functions;
};
inline auto fields(Outline &v) { return std::tie(v.variables, v.functions); }

} // namespace cuspill
