// Classifies files by their extension, and lists those of one kind under a folder.
#pragma once

#include "support/Text.h"

namespace cuspill {

bool isHeader(StringRef path);
bool isSource(StringRef path);
/// Whether its name says that it is CUDA. A build may compile any other source as CUDA too.
bool isCudaSource(StringRef path);
/// Whether the text has one of CUDA's attributes, or the kind of macro behind which frameworks hide
/// them: KOKKOS_FUNCTION, RAJA_DEVICE, AMREX_GPU_DEVICE, GPU_LAMBDA.
bool mayHaveDeviceCode(StringRef text);
/// Whether it is documentation, a script, build settings or an image.
bool isSurelyNotCode(StringRef path);
/// "config.h" for "include/config.h.in", and likewise for the other usual names of a template that
/// a build fills in. Empty for any other path.
std::string nameGeneratedFrom(StringRef path);
/// Whether a build system reads it to decide on flags.
bool isBuildScript(StringRef path);

struct FolderListing {
  /// Sorted.
  Strings files;
  /// Links to folders elsewhere, which are not followed.
  Strings links;
  /// Folders that could not be listed, which may include the given one.
  Strings closed;
};

/// Skips hidden folders, build folders and virtual environments, which are not the author's code.
FolderListing filesUnder(const std::string &folder, bool (*wanted)(StringRef));

} // namespace cuspill
