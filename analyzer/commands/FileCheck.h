// Checks a single source or header for an editor or clang-tidy. Start at checkFile().
#pragma once

#include "commands/Request.h"
#include "project/Inputs.h"

namespace cuspill {

/// What an editor shows for one file.
struct FileCheck {
  /// For a header, with only the findings that are in it or about its kernels.
  Report report;
  /// As the report names it.
  std::string file;
  /// The absolute path of the source that was compiled for it; empty if the file is not CUDA.
  std::string source;
  /// The files whose change may change the report, each with its identity from before the run.
  std::map<std::string, std::string> inputs;
  /// No unsaved buffer is among them, so the compiler would read what the editor shows.
  bool measurable = false;

  bool isMeasured() const;
  /// The kernel of a finding's that the file defines, or null.
  const Kernel *kernelHere(const Finding &finding) const;
};

/// The compiles through which a file can be checked, the likeliest first: its own, else those that
/// include it, else a stand-in. None for a file that is not CUDA.
std::vector<DatabaseEntry> compilesFor(const Context &context, const Selection &selection,
                                       const Inputs &inputs, const std::string &file,
                                       const Snapshot &snapshot = {});

/// A header is checked through one source: `lastSource` if that still includes it, else the first
/// of a few that instantiates a kernel of the header's. A baseline hides no finding.
FileCheck checkFile(const Context &context, CheckRequest request, const Snapshot &snapshot,
                    const std::string &named, const std::string &lastSource = "");

} // namespace cuspill
