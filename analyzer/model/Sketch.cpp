#include "model/Sketch.h"

#include <llvm/Support/Base64.h>
#include <llvm/Support/xxhash.h>

namespace cuspill {

void Sketch::add(StringRef feature) {
  const auto hash = static_cast<uint16_t>(llvm::xxh3_64bits(feature));
  const auto place = llvm::lower_bound(hashes, hash);
  if (place == hashes.end() || *place != hash)
    hashes.insert(place, hash);
  hashes.resize(std::min(hashes.size(), capacity));
}

std::optional<unsigned> Sketch::similarityTo(const Sketch &other) const {
  if (empty() || other.empty())
    return std::nullopt;
  // Both sets are known completely up to the lower of the full sketches' last hashes.
  const auto limitOf = [](const Sketch &sketch) {
    return sketch.hashes.size() < capacity ? uint16_t{UINT16_MAX} : sketch.hashes.back();
  };
  const uint16_t limit = std::min(limitOf(*this), limitOf(other));
  const llvm::ArrayRef ours(hashes.data(), llvm::upper_bound(hashes, limit) - hashes.begin());
  const size_t theirs = llvm::upper_bound(other.hashes, limit) - other.hashes.begin();
  const size_t shared =
      llvm::count_if(ours, [&](uint16_t hash) { return llvm::binary_search(other.hashes, hash); });
  return 100 * shared / (ours.size() + theirs - shared);
}

std::string Sketch::text() const {
  std::vector<uint8_t> bytes;
  for (const uint16_t hash : hashes)
    llvm::append_values(bytes, hash >> 8, hash & 0xFF);
  return llvm::encodeBase64(bytes);
}

Expected<Sketch> Sketch::parse(StringRef text) {
  std::vector<char> bytes;
  if (Error error = llvm::decodeBase64(text, bytes))
    return error;
  Sketch sketch;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2)
    sketch.hashes.push_back(static_cast<uint8_t>(bytes[at]) << 8 |
                            static_cast<uint8_t>(bytes[at + 1]));
  if (bytes.size() % 2 != 0 || sketch.hashes.size() > capacity ||
      std::ranges::adjacent_find(sketch.hashes, std::greater_equal()) != sketch.hashes.end())
    return failure("it is no sketch that cuspill has written");
  return sketch;
}

} // namespace cuspill
