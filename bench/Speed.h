// The speed and scaling benchmarks: speedTable(), binariesTable(), scalingTable() and
// largeProjectTable().
#pragma once

#include "commands/Request.h"

namespace cuspill::bench {

/// Markdown: cuspill beside nvcc on a project, which is copied first. The edits are made to each of
/// the named sources. `coldOnly` leaves out the rows that follow the cold checks.
Expected<std::string> speedTable(const std::string &path, const Strings &sources,
                                 const Context &context, const CheckRequest &request,
                                 bool coldOnly);

/// Markdown: listing each compiled file's figures, beside the cuobjdump on PATH.
Expected<std::string> binariesTable(const Context &context, const Strings &files);

/// Markdown: time at ten times the size, and memory over many edits, on generated kernels.
Expected<std::string> scalingTable(const Context &context, const CheckRequest &request);

/// Markdown: the work around one file in projects of 5,000 and 50,000 generated sources.
Expected<std::string> largeProjectTable(const Context &context);

} // namespace cuspill::bench
