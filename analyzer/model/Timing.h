// How long a suggestion's kernels take on a GPU, without the change and with it.
#pragma once

#include "support/Text.h"

#include <llvm/Support/JSON.h>

#include <optional>

namespace cuspill {

struct Timing {
  enum class Verdict : uint8_t { Faster, Slower, Same, Failed };
  /// Absent if the two sides could not be compared.
  std::optional<Verdict> verdict;
  /// The mean time of a launch, in the median run. Zero if that is not known.
  uint64_t beforeNs = 0;
  uint64_t afterNs = 0;
  /// The range of the runs' times, relative to their median, on the side where it is larger.
  double spread = 0;
  /// The runs of each side, and the launches of one run that were compared.
  unsigned runs = 0;
  uint64_t launches = 0;
  /// Why it failed or was not compared, or which launches were left out.
  std::string remark;

  /// "faster: 55.1 µs → 52.3 µs a launch (-5.1%; …)".
  std::string summary() const;
  /// The value of `time` in a suggestion's JSON, which is null if there is no verdict.
  llvm::json::Value toJson() const;
};

} // namespace cuspill
