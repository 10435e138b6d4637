// Reads a .cuspill.yaml. docs/configuration.md describes the format.
#pragma once

#include "model/Config.h"

namespace cuspill {

/// `folder` is where its relative paths start, if that is not the file's own folder.
Expected<Config> readConfig(const std::string &path, const Strings &checkNames,
                            const std::string &folder = "");

} // namespace cuspill
