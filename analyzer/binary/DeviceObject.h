// Combines a compile's PTX, ptxas log and cubin into measured kernels. Call readObject(), then
// kernelsOf().
#pragma once

#include "binary/CompilerMessages.h"
#include "binary/PtxModule.h"
#include "binary/PtxasLog.h"
#include "model/DeviceCode.h"

namespace cuspill {

/// The parsed PTX, ptxas log and cubin of one compiled file.
struct DeviceObject {
  PtxModule module;
  PtxasLog log;
  std::vector<CompilerMessage> messages;
  std::map<std::string, std::vector<SpillLine>> spillLines;
  Stage stage = Stage::Final;
  /// Whether its functions are compiled apart from the kernels that call them.
  bool separate = false;
  /// Kept only where a device link may follow.
  std::string cubin;
};

Expected<DeviceObject> readObject(const DeviceCode &code);

/// The outcome of a device link for one of its objects.
struct LinkResult {
  /// The other objects, in which callees are looked for.
  std::vector<const DeviceObject *> others;
  std::map<std::string, ResourceUsage> figures;
};

/// Returns each kernel's resource usage, including its callees'. Given a link, it uses nvlink's
/// numbers.
std::vector<MeasuredKernel> kernelsOf(const DeviceObject &object, const LinkResult *link = nullptr);

} // namespace cuspill
