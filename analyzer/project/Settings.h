// The choices that hold for a whole process, whichever files it is asked about.
#pragma once

#include "project/Installation.h"
#include "support/Process.h"

namespace cuspill {

/// How far a .cuspill.yaml is trusted.
enum class ConfigTrust : uint8_t {
  /// The user has run a command on the project, which trusts it as a build does.
  Full,
  /// The user has only opened a folder. The file may choose neither a compiler nor a flag that
  /// could run another program.
  Restricted,
};

struct Settings {
  Installation installation;
  /// Empty turns the cache off.
  std::string cacheFolder;
  /// How many compiles run at once. Zero is one for each core.
  unsigned jobs = 0;
  std::chrono::seconds timeLimit = defaultTimeLimit;
  /// A program and its arguments to put in front of each compile, such as ccache.
  Strings compilerWrapper;
  ConfigTrust trust = ConfigTrust::Full;
  /// The checks that a configuration may name.
  Strings checkNames;
  bool showProgress = false;
};

} // namespace cuspill
