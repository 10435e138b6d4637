#include "report/Sarif.h"

#include "report/Json.h"
#include "report/Ranking.h"
#include "report/ReviewLocation.h"
#include "report/RuleHelp.h"
#include "report/SuggestionText.h"
#include "report/Totals.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Compression.h>

namespace cuspill {
namespace {

// GitHub accepts 25,000 results but stores only 5,000, and would choose them by level alone.
constexpr size_t mostResults = 5000;
// GitHub's limit is 10 MB after compression. The margin allows for the uploader's gzip compressing
// a little worse.
constexpr size_t mostCompressedBytes = 9'500'000;
constexpr size_t mostRelatedLocations = 99;
constexpr size_t mostKernelNames = 20;
constexpr size_t nameWidth = 200;

constexpr StringRef rootId = "%SRCROOT%";

std::string uriOf(StringRef path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path)
    if (llvm::isAlnum(c) || StringRef("/-._~").contains(c))
      uri += c;
    else
      uri += "%" + llvm::toHex(StringRef(&c, 1));
  return uri;
}

/// In a message, braces would be read as placeholders and brackets as links.
std::string literal(StringRef text) {
  std::string escaped;
  for (const char c : printable(text)) {
    if (c == '{' || c == '}')
      escaped += c;
    else if (c == '[' || c == ']' || c == '\\')
      escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string sentence(StringRef text) { return literal(text) + (text.ends_with('.') ? "" : "."); }

/// "cuspill-register-spill" gives "RegisterSpill".
std::string ruleName(StringRef check) {
  return llvm::convertToCamelFromSnakeCase(replaceAll(check.split('-').second, "-", "_"),
                                           /*capitalizeFirst=*/true);
}

class SarifPrinter {
public:
  SarifPrinter(const Report &report, const KernelIndex &index,
               llvm::ArrayRef<ReviewLocation> places, llvm::raw_ostream &out)
      : report(report), index(index), places(places), json(out, 2) {}

  /// `kept` has the positions of the findings to print.
  void print(llvm::ArrayRef<size_t> kept) {
    json.object([&] {
      json.attribute("$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/"
                                "schemas/sarif-schema-2.1.0.json");
      json.attribute("version", "2.1.0");
      json.attributeArray("runs", [&] { json.object([&] { printRun(kept); }); });
    });
  }

private:
  void printRun(llvm::ArrayRef<size_t> kept) {
    const size_t leftOut = report.findings.size() - kept.size();
    json.attributeObject("tool", [&] { json.attributeObject("driver", [&] { printDriver(); }); });
    json.attributeArray("invocations", [&] { json.object([&] { printInvocation(leftOut); }); });
    // The root has no URI, so that the output is the same in every checkout.
    json.attributeObject("originalUriBaseIds", [&] {
      json.attributeObject(rootId, [&] { message("description", "The project's root."); });
    });
    json.attribute("columnKind", "utf16CodeUnits");
    json.attributeArray("results", [&] {
      for (const size_t at : kept)
        json.object([&] { printResult(report.findings[at], places[at]); });
    });
    json.attributeObject("properties", [&] {
      json.attribute("files", report.files);
      json.attribute("kernels", report.kernels.size());
      json.attribute("results_left_out", leftOut);
      json.attribute("known_findings_hidden", report.knownFindings);
    });
  }

  void message(StringRef key, StringRef text) {
    json.attributeObject(key, [&] { json.attribute("text", validUtf8(text)); });
  }

  void printDriver() {
    json.attribute("name", "cuspill");
    json.attribute("version", CUSPILL_VERSION);
    json.attribute("semanticVersion", CUSPILL_VERSION);
    json.attributeArray("rules", [&] {
      for (const Rule &rule : rules())
        json.object([&] { printRule(rule); });
    });
  }

  void printRule(const Rule &rule) {
    const RuleHelp help = helpFor(rule);
    json.attribute("id", rule.name);
    json.attribute("name", ruleName(rule.name));
    message("shortDescription", help.title);
    message("fullDescription", help.description);
    json.attributeObject("help", [&] {
      json.attribute("text", help.markdown);
      json.attribute("markdown", help.markdown);
    });
    json.attributeObject("defaultConfiguration",
                         [&] { json.attribute("level", nameOf(rule.level)); });
    json.attributeObject("properties", [&] {
      json.attribute("tags", llvm::json::Array{"cuda", "performance"});
      json.attribute("problem.severity", nameOf(rule.level));
    });
  }

  void notify(Level level, StringRef text, StringRef file = "") {
    json.object([&] {
      json.attribute("level", nameOf(level));
      message("message", literal(text));
      if (file.empty())
        return;
      json.attributeArray("locations", [&] {
        json.object([&] { json.attributeObject("physicalLocation", [&] { printFile(file); }); });
      });
    });
  }

  void printInvocation(size_t leftOut) {
    json.attribute("executionSuccessful", troubledFiles(report, /*fatal=*/true) == 0);
    json.attributeArray("toolExecutionNotifications", [&] {
      for (const Problem &problem : report.problems)
        notify(problem.fatal ? Level::Error : Level::Warning,
               formatted("{0}: {1}: {2}", problem.file, consequenceOf(problem), problem.message),
               problem.file);
      if (leftOut > 0)
        notify(Level::Warning,
               formatted("The least important {0} of {1} results are left out, to stay within the "
                         "limits of code scanning; --format json has them all.",
                         leftOut, report.findings.size()));
      if (report.knownFindings > 0)
        notify(Level::Warning,
               formatted("The baseline hides {0}. Code scanning takes a missing result as fixed: "
                         "write the file to upload with --show-known.",
                         counted(report.knownFindings, "finding")));
      if (isEstimateOnly(report))
        notify(Level::Note, "Nothing was measured: every figure is an estimate.");
      for (const std::string &notice : report.notices)
        notify(Level::Note, notice);
    });
  }

  void printFile(StringRef file) {
    json.attributeObject("artifactLocation", [&] {
      json.attribute("uri", uriOf(file));
      if (!file.starts_with('/'))
        json.attribute("uriBaseId", rootId);
    });
  }

  void printRegion(StringRef key, const Location &start, const Location &end, unsigned leastWidth) {
    const unsigned column = report.sources.utf16Column(start);
    json.attributeObject(key, [&] {
      json.attribute("startLine", std::max(start.line, 1U));
      json.attribute("startColumn", column);
      json.attribute("endLine", std::max(start.line, 1U));
      json.attribute("endColumn", std::max(report.sources.utf16Column(end), column + leastWidth));
    });
  }

  void printPlace(const Location &location) {
    json.attributeObject("physicalLocation", [&] {
      printFile(location.file);
      printRegion("region", location, report.sources.endOfWord(location), /*leastWidth=*/1);
    });
  }

  /// GitHub shows a related location only where the message links to it.
  void printMessageAndNotes(const Finding &finding, const ReviewLocation &shown) {
    std::string text = sentence(standaloneMessage(finding, shown));
    std::vector<const Note *> related;
    for (const Note &note : finding.notes) {
      std::string place = literal(placeOf(note.location, shown.location));
      if (isInProject(note.location) && related.size() < mostRelatedLocations) {
        related.push_back(&note);
        place = formatted("[{0}]({1})", place, related.size());
      }
      text += formatted("\n{0}: {1}", place, sentence(note.message));
    }
    if (!finding.fix.edits.empty())
      text += "\nFix: " + sentence(finding.fix.title);
    message("message", text);
    if (related.empty())
      return;
    json.attributeArray("relatedLocations", [&] {
      for (size_t id = 1; id <= related.size(); ++id)
        json.object([&] {
          json.attribute("id", id);
          printPlace(related[id - 1]->location);
          message("message", sentence(related[id - 1]->message));
        });
    });
  }

  void printEdit(const Fix::Edit &edit) {
    Location end = edit.location;
    end.column += edit.length;
    printRegion("deletedRegion", edit.location, end, /*leastWidth=*/0);
    message("insertedContent", edit.text);
  }

  void printFix(const Fix &fix) {
    llvm::MapVector<StringRef, std::vector<const Fix::Edit *>> byFile;
    for (const Fix::Edit &edit : fix.edits)
      byFile[edit.location.file].push_back(&edit);
    message("description", literal(fix.title));
    json.attributeArray("artifactChanges", [&] {
      for (const auto &[file, edits] : byFile) {
        json.objectBegin();
        printFile(file);
        json.attributeArray("replacements", [&] {
          for (const Fix::Edit *edit : edits)
            json.object([&] { printEdit(*edit); });
        });
        json.objectEnd();
      }
    });
  }

  void printProperties(const Finding &finding) {
    json.attribute("evidence", nameOf(finding.evidence));
    const Strings names = distinctNames(finding.kernels);
    json.attribute("kernel_count", names.size());
    json.attributeArray("kernels", [&] {
      for (const std::string &name : llvm::ArrayRef(names).take_front(mostKernelNames))
        json.value(validUtf8(shortened(name, nameWidth)));
    });
    json.attributeArray("labels", [&] {
      const Strings labels = distinctLabels(finding.kernels);
      for (const std::string &label : llvm::ArrayRef(labels).take_front(mostKernelNames))
        json.value(validUtf8(label));
    });
    json.attribute("archs", llvm::json::Array(finding.archs()));
    const std::vector<const Kernel *> kernels = index.of(finding);
    json.attributeArray("targets", [&] {
      for (const Kernel *worst : llvm::ArrayRef(kernels).take_front(1))
        for (const TargetFacts &facts : worst->targets)
          json.object([&] { printFigures(report, *worst, facts, json); });
    });
  }

  void printResult(const Finding &finding, const ReviewLocation &shown) {
    json.attribute("ruleId", finding.check);
    for (const auto [at, rule] : llvm::enumerate(rules()))
      if (rule.name == finding.check)
        json.attribute("ruleIndex", at);
    json.attribute("level", nameOf(finding.level));
    printMessageAndNotes(finding, shown);
    json.attributeArray("locations", [&] { json.object([&] { printPlace(shown.location); }); });
    // GitHub's uploader adds its own primaryLocationLineHash, and warns of one that differs.
    json.attributeObject("partialFingerprints",
                         [&] { json.attribute("cuspill/v1", shown.fingerprint); });
    if (report.baseline)
      json.attribute("baselineState", finding.known ? "unchanged" : "new");
    if (const std::vector<Fix> fixes = fixesFor(finding, report); !fixes.empty())
      json.attributeArray("fixes", [&] {
        for (const Fix &fix : fixes)
          json.object([&] { printFix(fix); });
      });
    json.attributeObject("properties", [&] { printProperties(finding); });
  }

  const Report &report;
  const KernelIndex &index;
  llvm::ArrayRef<ReviewLocation> places;
  llvm::json::OStream json;
};

size_t compressedSize(StringRef text) {
  llvm::SmallVector<uint8_t> compressed;
  llvm::compression::zlib::compress(llvm::arrayRefFromStringRef(text), compressed);
  return compressed.size();
}

} // namespace

void printSarif(const Report &report, llvm::raw_ostream &out) {
  const KernelIndex index(report.kernels);
  const std::vector<ReviewLocation> places = reviewLocationsOf(report, index);
  const std::vector<size_t> ranking = byImportance(report.findings);
  for (size_t count = std::min(ranking.size(), mostResults);;) {
    std::vector<size_t> kept = llvm::ArrayRef(ranking).take_front(count);
    llvm::sort(kept);
    std::string log;
    llvm::raw_string_ostream stream(log);
    SarifPrinter(report, index, places, stream).print(kept);
    const size_t bytes = compressedSize(log);
    if (bytes <= mostCompressedBytes || count == 0) {
      out << log << "\n";
      return;
    }
    count = count * mostCompressedBytes / bytes * 19 / 20; // with room, as results differ in size
  }
}

} // namespace cuspill
