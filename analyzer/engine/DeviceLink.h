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

bool callsIndirectly(const PtxModule &module);

/// What the object imports, apart from what the runtime supplies.
std::set<std::string> importsOf(const DeviceObject &object);

/// A word that a source must have if it declares or defines the symbol without a macro's help.
std::string identifierOf(const std::string &symbol);

/// Whether the text has the identifier as a whole word.
bool mentionsIdentifier(StringRef text, StringRef identifier);

/// Links the object with those among the candidates that supply what it needs, preferring the ones
/// of its own build target. The error says why the link cannot be reconstructed.
Expected<LinkResult> deviceLink(const Linkable &subject, llvm::ArrayRef<Linkable> candidates);

} // namespace cuspill
