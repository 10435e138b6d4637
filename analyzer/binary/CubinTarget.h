// Reads from a cubin's header and notes which GPU it is for, and which toolkit made it.
#pragma once

#include "model/Target.h"

#include <llvm/Object/ELFTypes.h>

namespace cuspill {

/// The contents of the sections that describe a whole cubin. An older one has none of them.
struct CubinNotes {
  StringRef tools;
  StringRef cuda;
  StringRef compatibility;
};

/// `version` is from a kernel's attributes, such as 130 for CUDA 13.0, or else zero.
Target targetOfCubin(const llvm::object::ELF64LE::Ehdr &header, const CubinNotes &notes,
                     unsigned version);

} // namespace cuspill
