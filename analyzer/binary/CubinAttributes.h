// The records of a cubin's .nv.info sections, which NVIDIA calls attributes. See attributesIn().
#pragma once

#include "support/Text.h"

#include <llvm/Support/Endian.h>

#include <optional>

namespace cuspill {

struct CubinAttribute {
  /// `cuobjdump -elf` prints each as an EIATTR.
  enum Id : uint8_t {
    MaxThreads = 0x05,
    ParameterBank = 0x0a,
    RequiredThreads = 0x10,
    FrameSize = 0x11,
    MinStackSize = 0x12,
    Parameter = 0x17,
    MaxRegisterCount = 0x1b,
    RegisterCount = 0x2f,
    CudaVersion = 0x37,
    Barriers = 0x4c,
    ChangesRegisters = 0x54,
    Annotations = 0x55,
  };
  uint8_t id = 0;
  /// An attribute has either a value or a payload.
  uint16_t value = 0;
  StringRef payload;

  /// One of the payload's 32-bit words, or zero past its end.
  uint32_t word(size_t position) const {
    return payload.size() < 4 * (position + 1)
               ? 0
               : llvm::support::endian::read32le(payload.begin() + 4 * position);
  }
};

/// Absent if the section is damaged.
std::optional<std::vector<CubinAttribute>> attributesIn(StringRef section);

/// The offsets of the instructions that are marked as spills. Absent if there is a mark of a kind
/// that is not understood.
std::optional<std::vector<uint32_t>> markedSpills(llvm::ArrayRef<CubinAttribute> attributes);

} // namespace cuspill
