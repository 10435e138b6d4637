// Reconstructs the device link of relocatable code (-rdc) to get final resource usage. Start at
// deviceLink().
#pragma once

#include "binary/DeviceObject.h"
#include "project/Job.h"

namespace cuspill {

/// A relocatable object and the job that made it.
struct Linkable {
  const Job *job = nullptr;
  const DeviceObject *object = nullptr;
};

/// A name that the objects of one executable or library share, and others do not.
std::string buildTargetOf(const CompileCommand &command);

/// Whether the object calls or reads something that only another file can supply.
bool needsOtherFiles(const DeviceObject &object);

/// Links the object with those among the candidates that supply what it needs, preferring the ones
/// of its own build target. The error says why the link cannot be reconstructed.
Expected<LinkResult> deviceLink(const Linkable &subject, llvm::ArrayRef<Linkable> candidates);

} // namespace cuspill
