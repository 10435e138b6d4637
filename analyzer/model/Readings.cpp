#include "model/Readings.h"

#include <algorithm>

namespace cuspill {
namespace {

auto readingsAt(const Readings &readings, const Location &place) {
  return std::ranges::equal_range(
      readings, place, {},
      [](const Reading &reading) -> const Location & { return reading.premise.place; });
}

} // namespace

bool holdsUnder(const Readings &readings, Rewrite &rewrite) {
  for (const Premise &premise : rewrite.fix.premises)
    for (const Reading &reading : readingsAt(readings, premise.place)) {
      const Premise::Kind kind = reading.premise.kind;
      if (kind != premise.kind && kind != Premise::Kind::NoLocalArray)
        continue;
      if (reading.premise != premise)
        return false;
      if (!reading.promise.text.empty())
        rewrite.require(reading.promise);
    }
  return true;
}

bool covers(const Readings &readings, const Rewrite &rewrite) {
  return llvm::none_of(rewrite.fix.premises, [&](const Premise &premise) {
    return readingsAt(readings, premise.place).empty();
  });
}

} // namespace cuspill
