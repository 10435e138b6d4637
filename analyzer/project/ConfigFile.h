// Reads a .cuspill.yaml. docs/configuration.md describes the format.
#pragma once

#include "model/Config.h"

namespace cuspill {

Expected<Config> readConfig(const std::string &path, const Strings &checkNames);

} // namespace cuspill
