// The speed and scaling benchmarks: speedTable() and scalingTable().
#pragma once

#include "commands/Request.h"

namespace cuspill::bench {

/// Markdown: cuspill beside nvcc on a project, which is copied first. The edits are made to each of
/// the named sources.
Expected<std::string> speedTable(const std::string &path, const Strings &sources,
                                 const Context &context, const CheckRequest &request);

/// Markdown: time at ten times the size, and memory over many edits, on generated kernels.
Expected<std::string> scalingTable(const Context &context, const CheckRequest &request);

} // namespace cuspill::bench
