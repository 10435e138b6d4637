#pragma once

#include <chrono>
#include <string>

namespace cuspill {

/// Tells on the error stream how far a long run is: on a terminal in one line that is rewritten, in
/// a log now and then. A short run says nothing.
class Progress {
public:
  Progress() = default;
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress();

  void update(size_t done, size_t total, const std::string &step);

private:
  std::chrono::steady_clock::time_point last = std::chrono::steady_clock::now();
  bool lineOpen = false;
};

} // namespace cuspill
