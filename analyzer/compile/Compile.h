#pragma once

#include "project/Job.h"
#include "support/Cache.h"

namespace cuspill {

/// What the user's compiler and ptxas produce for a job.
struct Compilation {
  std::string ptx;
  /// The output of ptxas -v.
  std::string log;
  std::string cubin;
  /// The paths in the PTX and the cubin are those of the checkout that was compiled, which for a
  /// cached compilation may be another than the job's.
  PathContext paths;
};

inline auto fields(Compilation &v) { return std::tie(v.ptx, v.log, v.cubin, v.paths); }

/// Compiles the device code alone. Nothing is written outside a temporary folder and the cache.
Expected<Compilation> compile(const Job &job, const Cache &cache);

/// The compilation's PTX, assembled again for some kernels under another cap. Zero lifts it.
Expected<Compilation> underCap(const Job &job, const Compilation &compilation,
                               const Strings &symbols, unsigned cap, const Cache &cache);

/// Every file that the job reads, as in filesIn.
Expected<Strings> spelledFiles(const Job &job, const Cache &cache);

/// The same with links resolved.
Expected<Strings> includedFiles(const Job &job, const Cache &cache);

/// The files that preprocessed text comes from, as the preprocessor has spelt them, made absolute.
Strings filesIn(StringRef preprocessed, StringRef folder);

} // namespace cuspill
