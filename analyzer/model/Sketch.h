// A small sample of a set of features, from which the overlap of two sets can be estimated. It is a
// bottom-k MinHash. Baselines store sketches, so the hash and the size must never change.
#pragma once

#include "support/Error.h"

#include <optional>

namespace cuspill {

class Sketch {
public:
  void add(StringRef feature);
  bool empty() const { return hashes.empty(); }

  /// The share of the two sets' features that both have, in percent. Absent if either is empty.
  std::optional<unsigned> similarityTo(const Sketch &other) const;

  /// In base64.
  std::string text() const;
  static Expected<Sketch> parse(StringRef text);

  bool operator==(const Sketch &) const = default;

private:
  static constexpr size_t capacity = 48;
  /// The smallest hashes, in rising order.
  std::vector<uint16_t> hashes;
};

} // namespace cuspill
