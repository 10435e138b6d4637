// What reading and planning a project needs from the process that does it.
#pragma once

#include "project/CompilerWrappers.h"
#include "project/Database.h"
#include "project/Settings.h"
#include "project/Toolchain.h"

namespace cuspill {

/// It is safe to share between threads. engine/Context.h adds what the later stages need.
struct ProjectContext {
  const Settings settings;
  mutable ToolchainCache toolchains;
  mutable DatabaseCache databases;
  mutable WrapperCache wrappers;
};

} // namespace cuspill
