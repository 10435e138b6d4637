// Instantiation: one specialisation of a function template, named in a way that edits leave alone.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace cuspill {

struct Instantiation {
  /// Unqualified. It spares most specialisations the cost of mangling.
  std::string name;
  uint64_t symbolHash = 0;

  auto operator<=>(const Instantiation &) const = default;
};
inline auto fields(Instantiation &v) { return std::tie(v.name, v.symbolHash); }

using Instantiations = std::vector<Instantiation>;

} // namespace cuspill
