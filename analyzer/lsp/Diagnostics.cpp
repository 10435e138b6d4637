#include "lsp/Diagnostics.h"

#include "report/SuggestionText.h"
#include "support/SourceSummary.h"

#include <set>

namespace cuspill::lsp {
namespace {

/// As the protocol numbers them.
enum class Severity : uint8_t { Error = 1, Warning = 2, Information = 3 };

json::Object positionOf(const Location &location, const Sources &sources) {
  return json::Object{{"line", std::max(location.line, 1U) - 1},
                      {"character", sources.utf16Column(location) - 1}};
}

json::Object rangeBetween(const Location &start, const Location &end, const Sources &sources) {
  return json::Object{{"start", positionOf(start, sources)}, {"end", positionOf(end, sources)}};
}

class Presenter {
public:
  Presenter(const FileCheck &check, const std::string &uri)
      : check(check), sources(check.report.sources), uri(uri) {}

  /// A finding in a header is shown at what leads to it from this file.
  Location placeOf(const Finding &finding) const {
    if (finding.location.file == check.file)
      return finding.location;
    if (const Kernel *kernel = check.kernelHere(finding))
      return kernel->location;
    const std::vector<IncludeLine> includes = includeLinesIn(sources.textOf(check.file));
    const auto direct = llvm::find_if(includes, [&](const IncludeLine &include) {
      return fileNameOf(include.name) == fileNameOf(finding.location.file);
    });
    return {.file = check.file, .line = direct == includes.end() ? 1 : direct->line};
  }

  json::Object diagnosticOf(const Finding &finding) const {
    const bool elsewhere = finding.location.file != check.file;
    json::Array related;
    if (elsewhere)
      related.push_back(relatedTo({finding.message, finding.location}));
    for (const Note &note : finding.notes)
      related.push_back(relatedTo(note));
    const Severity lesser =
        finding.level == Level::Warning ? Severity::Warning : Severity::Information;
    json::Object diagnostic =
        diagnosticAt(placeOf(finding), finding.level == Level::Error ? Severity::Error : lesser,
                     (elsewhere ? formatted("in {0}:{1}: ", fileNameOf(finding.location.file),
                                            finding.location.line)
                                : "") +
                         finding.message);
    diagnostic["code"] = finding.check;
    diagnostic["relatedInformation"] = std::move(related);
    diagnostic["data"] = json::Object{{"evidence", nameOf(finding.evidence)}};
    return diagnostic;
  }

  /// Code that does not compile for the moment is ordinary, and the compiler's server marks it.
  json::Object diagnosticOf(const Problem &problem) const {
    const bool ordinary =
        problem.step == Problem::Step::Estimate || problem.step == Problem::Step::Measure;
    return diagnosticAt(
        {.file = check.file, .line = 1}, ordinary ? Severity::Information : Severity::Warning,
        formatted("{0}{1}{2}", problem.file, ordinary ? " " : ": ", problem.message));
  }

  json::Object actionOf(const Finding &finding, const Fix &fix) const {
    std::map<std::string, json::Array> edits;
    for (const Fix::Edit &edit : fix.edits) {
      Location end = edit.location;
      end.column += edit.length;
      edits[uriFor(edit.location)].push_back(json::Object{
          {"range", rangeBetween(edit.location, end, sources)}, {"newText", validUtf8(edit.text)}});
    }
    json::Object changes;
    for (auto &[file, list] : edits)
      changes[file] = std::move(list);
    return json::Object{{"title", validUtf8(fix.title)},
                        {"kind", "quickfix"},
                        {"diagnostics", json::Array{diagnosticOf(finding)}},
                        {"edit", json::Object{{"changes", std::move(changes)}}}};
  }

private:
  /// The editor may know the file by another path than the resolved one.
  std::string uriFor(const Location &location) const {
    return location.file == check.file ? uri : uriOf(joinPath(check.report.root, location.file));
  }

  json::Object diagnosticAt(const Location &location, Severity severity, StringRef message) const {
    return json::Object{{"range", rangeOf(location, sources)},
                        {"severity", static_cast<int>(severity)},
                        {"source", "cuspill"},
                        {"message", printable(message)}};
  }

  json::Object relatedTo(const Note &note) const {
    return json::Object{{"location", json::Object{{"uri", uriFor(note.location)},
                                                  {"range", rangeOf(note.location, sources)}}},
                        {"message", printable(note.message)}};
  }

  const FileCheck &check;
  const Sources &sources;
  const std::string &uri;
};

} // namespace

json::Object rangeOf(const Location &location, const Sources &sources) {
  return rangeBetween(location, sources.endOfWord(location), sources);
}

json::Array diagnosticsOf(const FileCheck &check, const std::string &uri) {
  const Presenter presenter(check, uri);
  json::Array diagnostics;
  for (const Finding &finding : check.report.findings)
    diagnostics.push_back(presenter.diagnosticOf(finding));
  for (const Problem &problem : check.report.problems)
    diagnostics.push_back(presenter.diagnosticOf(problem));
  return diagnostics;
}

json::Array codeActionsOf(const FileCheck &check, const std::string &uri, unsigned firstLine,
                          unsigned lastLine) {
  const Presenter presenter(check, uri);
  json::Array actions;
  std::set<std::string> offered;
  for (const Finding &finding : check.report.findings)
    if (const unsigned line = presenter.placeOf(finding).line - 1;
        check.report.fixesConfirmed && firstLine <= line && line <= lastLine)
      for (const Fix &fix : fixesFor(finding, check.report))
        if (offered.insert(fix.title).second)
          actions.push_back(presenter.actionOf(finding, fix));
  return actions;
}

} // namespace cuspill::lsp
