// Which device code a compiled file holds, and on which GPUs that lets it run.
#pragma once

#include "model/Target.h"

namespace cuspill {

/// The lists are in rising order.
struct BinaryContents {
  /// As the report names it.
  std::string file;
  std::vector<Arch> machineCode;
  std::vector<Arch> ptx;
  /// The GPUs that have machine code here, those that have only PTX, and those that have neither.
  std::vector<Arch> native;
  std::vector<Arch> onlyJit;
  std::vector<Arch> unsupported;
  /// The GPUs for which only some of its modules have machine code or PTX.
  std::vector<Arch> partial;
};

} // namespace cuspill
