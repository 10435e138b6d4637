// Remembers how long each source took, so that the next run can start the slowest jobs first.
#pragma once

#include "support/Archive.h"
#include "support/Text.h"

#include <chrono>
#include <map>

namespace cuspill {

/// The longest that a step on each source has taken, in whole seconds.
class Durations {
public:
  explicit Durations(StringRef packed) {
    for (Entry &entry : unpack<std::vector<Entry>>(packed).value_or(std::vector<Entry>()))
      seconds[entry.source] = entry.seconds;
  }

  int64_t of(const std::string &source) const {
    return seconds.contains(source) ? seconds.at(source) : 0;
  }

  void note(const std::string &source, std::chrono::steady_clock::duration taken) {
    if (const int64_t whole = taken / std::chrono::seconds(1); whole > of(source)) {
      seconds[source] = whole;
      changed = true;
    }
  }

  std::string packed() const {
    std::vector<Entry> entries;
    for (const auto &[source, longest] : seconds)
      entries.push_back({source, longest});
    return pack(std::move(entries));
  }

  bool changed = false;

private:
  struct Entry {
    std::string source;
    int64_t seconds = 0;
    friend auto fields(Entry &v) { return std::tie(v.source, v.seconds); }
  };
  std::map<std::string, int64_t> seconds;
};

} // namespace cuspill
