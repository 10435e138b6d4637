// Gives findings the in-repository locations and stable fingerprints that code review tools need.
// Start at reviewLocationsOf().
#pragma once

#include "report/KernelIndex.h"

namespace cuspill {

/// Where a review tool shows a finding, and how it recognises the finding in a later commit.
struct ReviewLocation {
  /// The finding's own location, unless that is in a library, whose files are not in the
  /// repository.
  Location location;
  /// Distinct within a report. It has no line number and no figure in it.
  std::string fingerprint;
};

/// One for each of the report's findings.
std::vector<ReviewLocation> reviewLocationsOf(const Report &report, const KernelIndex &index);

bool isInProject(const Location &location);

/// "src/scan.cu:12". A file outside the project is shown by its name alone, which is the same on
/// every machine.
std::string placeOf(const Location &location);

/// The same, or "line 12" for a reader who is in that file.
std::string placeOf(const Location &location, const Location &reader);

/// The message for a reader who sees neither the evidence nor the finding's own place.
std::string standaloneMessage(const Finding &finding, const ReviewLocation &shown);

/// 32 hexadecimal digits.
std::string fingerprintOf(const Strings &parts);

} // namespace cuspill
