// The limits on what a compiled file may unpack to. docs/binaries.md states them.
#pragma once

#include "support/Error.h"

#include <atomic>

namespace cuspill {

/// How many packages and libraries may be inside one another.
constexpr unsigned deepestNesting = 4;

/// What is left of one file's limit. Threads may share it.
class UnpackBudget {
public:
  explicit UnpackBudget(uint64_t fileBytes) : limit(baseBytes + largestRatio * fileBytes) {}

  /// Accounts for more bytes of one part, which then has `partBytes` in all.
  Error spend(uint64_t bytes, uint64_t partBytes) {
    if (partBytes > largestPart)
      return failure("a part of it unpacks to more than the limit of {0} GiB", largestPart >> 30);
    if (spent.fetch_add(bytes) + bytes > limit)
      return failure("it unpacks to more than the limit of {0} MiB and {1} times its size",
                     baseBytes >> 20, largestRatio);
    return Error::success();
  }
  bool exhausted() const { return spent > limit; }

private:
  static constexpr uint64_t baseBytes = uint64_t{256} << 20;
  static constexpr uint64_t largestRatio = 400;
  static constexpr uint64_t largestPart = uint64_t{4} << 30;

  const uint64_t limit;
  std::atomic<uint64_t> spent = 0;
};

} // namespace cuspill
