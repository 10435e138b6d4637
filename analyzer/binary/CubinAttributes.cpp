#include "binary/CubinAttributes.h"

namespace cuspill {

// A record is a format byte, an id byte, and two bytes that for format 4 give a payload's size.
std::optional<std::vector<CubinAttribute>> attributesIn(StringRef section) {
  constexpr char sizedFormat = 0x04;
  std::vector<CubinAttribute> attributes;
  while (section.size() >= 4) {
    CubinAttribute attribute{static_cast<uint8_t>(section[1]),
                             llvm::support::endian::read16le(section.begin() + 2)};
    const size_t size = section.front() == sizedFormat ? attribute.value : 0;
    if (4 + size > section.size())
      return std::nullopt;
    attribute.payload = section.substr(4, size);
    attributes.push_back(attribute);
    section = section.drop_front(4 + size);
  }
  return attributes;
}

std::optional<std::vector<uint32_t>> markedSpills(llvm::ArrayRef<CubinAttribute> attributes) {
  constexpr uint32_t spillKind = 1;
  std::vector<uint32_t> offsets;
  for (const CubinAttribute &attribute : attributes)
    for (size_t at = 0;
         attribute.id == CubinAttribute::Annotations && 4 * at < attribute.payload.size();
         at += 2) {
      // Another kind may have another length.
      if (4 * (at + 2) > attribute.payload.size() || attribute.word(at) != spillKind)
        return std::nullopt;
      offsets.push_back(attribute.word(at + 1));
    }
  return offsets;
}

} // namespace cuspill
