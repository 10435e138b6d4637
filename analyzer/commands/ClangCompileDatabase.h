// Translates a build's CUDA commands into ones that clangd and clang-tidy can parse.
#pragma once

#include "commands/Request.h"

namespace cuspill {

struct ClangCompileDatabase {
  /// Each CUDA file is parsed for its newest target.
  std::vector<DatabaseEntry> entries;
  /// It has only the problems and the notices.
  Report report;
};

/// Every entry of the selection's database, with those of CUDA translated. If there is no database,
/// the selection's .cu files.
ClangCompileDatabase translateDatabase(const Context &context, const Selection &selection);

/// The same for those of the selection's paths that are CUDA, headers included, and the database's
/// entries for the others. It is empty if no path is CUDA.
ClangCompileDatabase translateFiles(const Context &context, const Selection &selection);

} // namespace cuspill
