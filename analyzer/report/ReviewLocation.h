// Gives findings the in-repository locations and stable fingerprints that code review tools need.
// Start at reviewLocationsOf().
#pragma once

#include "report/KernelIndex.h"

namespace cuspill {

/// Where a review tool shows a finding, and how it knows the finding again in a later commit.
struct ReviewLocation {
  /// The finding's own place, unless that is in a library: a repository has no such file.
  Location location;
  /// Distinct within a report. It has no line number and no figure in it.
  std::string fingerprint;
};

/// One for each of the report's findings.
std::vector<ReviewLocation> reviewLocationsOf(const Report &report, const KernelIndex &index);

bool isInProject(const Location &location);

/// "src/scan.cu:12". A file outside the project goes by its name, which is the same everywhere.
std::string placeOf(const Location &location);

/// The same, or "line 12" for a reader who is in that file.
std::string placeOf(const Location &location, const Location &reader);

/// The message for a reader who sees neither the evidence nor the finding's own place.
std::string standaloneMessage(const Finding &finding, const ReviewLocation &shown);

/// 32 hexadecimal digits.
std::string fingerprintOf(const Strings &parts);

} // namespace cuspill
