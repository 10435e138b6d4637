#pragma once

#include "engine/Context.h"

namespace cuspill::tidy {

/// An option is a check's own under its name, and every check's under this.
constexpr StringRef sharedPrefix = "cuspill";

/// By name, without the prefix.
using OptionValues = std::map<std::string, std::string>;

OptionValues defaultOptions();

/// The run for the file that this process of clang-tidy is on. `origin` is the database that its
/// command was translated from, if it was.
Expected<RunOptions> runOptionsFor(const OptionValues &values,
                                   const std::optional<std::string> &origin);

} // namespace cuspill::tidy
