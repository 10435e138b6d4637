// A change of the source, and what it takes for granted about the text that it edits.
#pragma once

#include "model/Location.h"

namespace cuspill {

/// The same text can mean something else in another instantiation or under other macros. A premise
/// says what it must mean, wherever it is compiled, for a change to be right.
struct Premise {
  enum class Kind : uint8_t {
    /// The subscript does not select an element of a local array.
    NoLocalArray,
    /// The subscript can become selects.
    Selects,
    /// The loop around the subscript can run to the array's length.
    ConstantBound,
    /// The kernel never writes to the parameter.
    ReadOnlyParameter,
  };
  Kind kind = Kind::NoLocalArray;
  /// The closing bracket of a subscript, or the start of a parameter.
  Location place;
  /// A hash of the change that would be right at that place. Zero if none would be.
  uint64_t form = 0;

  auto operator<=>(const Premise &) const = default;
};
inline auto fields(Premise &v) { return std::tie(v.kind, v.place, v.form); }

struct Fix {
  /// Replaces `length` bytes, all on the location's line, with the text.
  struct Edit {
    Location location;
    unsigned length = 0;
    std::string text;

    auto operator<=>(const Edit &) const = default;
  };
  /// As a menu would offer it: "Declare 'table' as const __grid_constant__".
  std::string title;
  /// The edits in order. Empty if there is no fix.
  std::vector<Edit> edits;
  std::vector<Premise> premises;

  bool operator==(const Fix &other) const { return title == other.title && edits == other.edits; }
};
inline auto fields(Fix::Edit &v) { return std::tie(v.location, v.length, v.text); }
inline auto fields(Fix &v) { return std::tie(v.title, v.edits, v.premises); }

} // namespace cuspill
