#include "report/Gitlab.h"

#include "report/ReviewLocation.h"
#include "report/Totals.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace cuspill {
namespace {

struct Entry {
  StringRef check;
  StringRef severity;
  std::string description;
  ReviewLocation shown;
};

void print(const Entry &entry, llvm::json::OStream &json) {
  json.object([&] {
    json.attribute("check_name", entry.check);
    json.attribute("severity", entry.severity);
    json.attribute("description", printable(entry.description));
    json.attribute("fingerprint", entry.shown.fingerprint);
    json.attributeObject("location", [&] {
      const Location &location = entry.shown.location;
      json.attribute("path", validUtf8(location.file));
      json.attributeObject("lines", [&] { json.attribute("begin", std::max(location.line, 1U)); });
    });
  });
}

StringRef severityOf(const Finding &finding) {
  if (finding.level == Level::Error)
    return "critical";
  if (finding.level == Level::Warning)
    return finding.evidence == Evidence::Measured ? "major" : "minor";
  return "info";
}

/// GitLab shows nothing of an entry but its description, so the first notes go there.
std::string descriptionOf(const Finding &finding, const ReviewLocation &shown) {
  constexpr size_t mostNotes = 3;
  Strings parts{standaloneMessage(finding, shown)};
  for (const Note &note : llvm::ArrayRef(finding.notes).take_front(mostNotes))
    parts.push_back(
        note.location.sameLine(shown.location)
            ? note.message
            : formatted("{0}: {1}", placeOf(note.location, shown.location), note.message));
  if (!finding.fix.edits.empty())
    parts.push_back("fix: " + finding.fix.title);
  return llvm::join(parts, "; ");
}

} // namespace

void printGitlab(const Report &report, llvm::raw_ostream &out) {
  const std::vector<ReviewLocation> places = reviewLocationsOf(report, KernelIndex(report.kernels));
  llvm::json::OStream json(out, 2);
  json.array([&] {
    // The format has no other place for a failure, and a file without entries looks clean.
    std::map<Strings, unsigned> occurrences;
    for (const Problem &problem : report.problems) {
      const StringRef check = problem.fatal ? "cuspill-not-analysed" : "cuspill-causes-missing";
      Strings identity{check.str(), problem.file, nameOf(problem.step).str()};
      identity.push_back(std::to_string(++occurrences[identity]));
      print({check,
             problem.fatal ? "blocker" : "info",
             formatted("{0}: {1}: {2}", problem.file, consequenceOf(problem), problem.message),
             {{.file = problem.file}, fingerprintOf(identity)}},
            json);
    }
    for (const auto [finding, shown] : llvm::zip(report.findings, places))
      print({finding.check, severityOf(finding), descriptionOf(finding, shown), shown}, json);
  });
  out << "\n";
}

} // namespace cuspill
