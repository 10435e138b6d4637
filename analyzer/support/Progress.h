// Progress of a long run, on standard error.
#pragma once

#include <chrono>
#include <string>

namespace cuspill {

/// On a terminal it rewrites one line; otherwise it prints a line at intervals. A short run prints
/// nothing.
class Progress {
public:
  explicit Progress(bool enabled) : enabled(enabled) {}

  /// Calls must not overlap.
  void update(size_t done, size_t total, const std::string &step);
  /// Erases the line, so that other output can follow.
  void clear();

private:
  bool enabled;
  std::chrono::steady_clock::time_point last = std::chrono::steady_clock::now();
  bool lineOpen = false;
};

} // namespace cuspill
