#include "model/Finding.h"

#include <array>

namespace cuspill {

StringRef nameOf(Level level) {
  constexpr std::array names{"off", "note", "warning", "error"};
  return names.at(static_cast<size_t>(level));
}

StringRef nameOf(Evidence evidence) {
  return evidence == Evidence::Measured ? "measured" : "estimated";
}

Strings Finding::archs() const {
  Strings names;
  for (const Target &target : targets)
    if (!llvm::is_contained(names, target.arch.name()))
      names.push_back(target.arch.name());
  return names;
}

} // namespace cuspill
