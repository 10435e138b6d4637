// Turns clang-tidy's check options and command line into a CheckRequest. Start at requestFor().
#pragma once

#include "commands/Request.h"

namespace cuspill::tidy {

/// An option is a check's own under its name, and every check's under this.
constexpr StringRef sharedPrefix = "cuspill";

/// By name, without the prefix.
using OptionValues = std::map<std::string, std::string>;

OptionValues defaultOptions();

/// It lives as long as clang-tidy, so that workers and toolchains serve one file after another.
const Context &moduleContext();

/// The request for the file that this process of clang-tidy is on. `origin` is the database that
/// its command was translated from, if it was.
Expected<CheckRequest> requestFor(const OptionValues &values,
                                  const std::optional<std::string> &origin);

} // namespace cuspill::tidy
