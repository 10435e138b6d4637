#pragma once

#include "project/Planner.h"

namespace cuspill {

/// Commands with which Clang's tools parse CUDA files, each for its newest target.
struct TranslatedDatabase {
  std::vector<DatabaseEntry> entries;
  /// It has only the problems and the notices.
  Report report;
};

/// Every entry of the run's database, those of CUDA translated. With no database, the .cu files.
TranslatedDatabase translateDatabase(const RunOptions &options);

/// The same for those of the run's paths that are CUDA, headers too, and the database's entries
/// for the others. None if no path is CUDA.
TranslatedDatabase translateFiles(const RunOptions &options);

} // namespace cuspill
