#include "report/ReviewLocation.h"

#include "support/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>

#include <algorithm>

namespace cuspill {
namespace {

Location shownAt(const Finding &finding, const KernelIndex &index) {
  if (isInProject(finding.location))
    return finding.location;
  std::vector<Location> candidates;
  for (const Note &note : finding.notes)
    candidates.push_back(note.location);
  for (const Kernel *kernel : index.of(finding))
    llvm::append_values(candidates, kernel->location, kernel->origin.call,
                        Location{.file = kernel->id.source, .line = 1});
  const auto first = llvm::find_if(candidates, isInProject);
  return first == candidates.end() ? finding.location : *first;
}

Strings identityOf(const Finding &finding, const Location &shown, const Sources &sources) {
  StringRef line = sources.lineAt(finding.location).value_or("");
  line.consume_front(byteOrderMark);
  std::string code = line.str();
  llvm::erase_if(code, llvm::isSpace);
  // Use the alphabetically first name: which kernel is the worst can change between commits.
  Strings names;
  llvm::transform(distinctNames(finding.kernels), std::back_inserter(names), unqualifiedName);
  return {finding.check, finding.topic, shown.file, code,
          names.empty() ? "" : std::ranges::min(names)};
}

} // namespace

bool isInProject(const Location &location) {
  return location.known() && !location.library && !location.file.starts_with('/');
}

std::string placeOf(const Location &location) {
  const std::string file =
      location.file.starts_with('/') ? fileNameOf(location.file) : location.file;
  return location.known() ? formatted("{0}:{1}", file, location.line) : file;
}

std::string placeOf(const Location &location, const Location &reader) {
  return location.known() && location.file == reader.file ? formatted("line {0}", location.line)
                                                          : placeOf(location);
}

std::string fingerprintOf(const Strings &parts) {
  const std::string joined = llvm::join(parts, StringRef("\0", 1));
  return llvm::toHex(llvm::BLAKE3::hash<16>(llvm::arrayRefFromStringRef(joined)),
                     /*LowerCase=*/true);
}

std::vector<ReviewLocation> reviewLocationsOf(const Report &report, const KernelIndex &index) {
  std::vector<ReviewLocation> places;
  std::map<Strings, unsigned> occurrences;
  for (const Finding &finding : report.findings) {
    const Location location = shownAt(finding, index);
    Strings identity = identityOf(finding, location, report.sources);
    identity.push_back(std::to_string(++occurrences[identity]));
    places.push_back({location, fingerprintOf(identity)});
  }
  return places;
}

std::string standaloneMessage(const Finding &finding, const ReviewLocation &shown) {
  return (finding.evidence == Evidence::Estimated ? "Estimate: " : "") + finding.message +
         (shown.location == finding.location ? "" : " (in " + placeOf(finding.location) + ")");
}

} // namespace cuspill
