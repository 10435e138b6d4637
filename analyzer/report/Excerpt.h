// Per-line annotations and line ranges for showing a kernel's source. Start at annotationsOf().
#pragma once

#include "model/Report.h"

namespace cuspill {

/// A remark on one source line about a kernel on one target. It need not be a finding.
struct Annotation {
  enum class Kind : uint8_t { Fact, Memory, Estimate };
  Location location;
  Kind kind = Kind::Fact;
  std::string text;

  auto operator<=>(const Annotation &) const = default;
};

std::vector<Annotation> annotationsOf(const Kernel &kernel, const TargetFacts &facts);

/// The first and the last line of the definition whose name is on that line, going by its braces.
std::pair<unsigned, unsigned> extentOf(llvm::ArrayRef<StringRef> lines, unsigned line);

} // namespace cuspill
