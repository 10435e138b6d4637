// Turns clang-tidy's check options and command line into a CheckRequest. Start at requestFor().
#pragma once

#include "commands/Tidy.h"

namespace cuspill::tidy {

/// The prefix of options that apply to every check. An option for one check has that check's name
/// as its prefix.
constexpr StringRef sharedPrefix = "cuspill";

/// By name, without the prefix.
using OptionValues = std::map<std::string, std::string>;

OptionValues defaultOptions();

/// It lives as long as clang-tidy, so that workers and toolchains serve one file after another.
const Context &moduleContext();

/// The request for the file that clang-tidy is processing. `origin` is the database that the file's
/// command was translated from, if any.
Expected<CheckRequest> requestFor(const OptionValues &values,
                                  const std::optional<std::string> &origin,
                                  const TidyAdjustments &configured);

} // namespace cuspill::tidy
