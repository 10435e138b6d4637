#include "report/Html.h"

#include "report/Embedded.h"
#include "report/HtmlData.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/SHA256.h>

namespace cuspill {
namespace {

/// How a content security policy names an inline script or style.
std::string allowed(StringRef text) {
  return formatted("'sha256-{0}'",
                   llvm::encodeBase64(llvm::SHA256::hash(llvm::arrayRefFromStringRef(text))));
}

} // namespace

void printHtml(const Report &report, llvm::raw_ostream &out) {
  const StringRef style = embeddedFile("report.css");
  std::string script;
  for (const char *part : {"elements.js", "address.js", "figures.js", "table.js", "overview.js",
                           "plot.js", "source.js", "sass.js", "kernel.js", "main.js"})
    script += embeddedFile(part);
  // In JSON a '<' can only be in a string, where the escape keeps it from ending the element.
  const std::string data = replaceAll(htmlDataOf(report), "<", "\\u003c");
  out << "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      << R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src )"
      << allowed(style) << "; script-src " << allowed(script) << "\">\n"
      << "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      << "<title>cuspill report</title>\n"
      << "<style>" << style << "</style>\n</head>\n<body>\n"
      << embeddedFile("body.html") << R"(<script type="application/json" id="data">)" << data
      << "</script>\n<script>" << script << "</script>\n</body>\n</html>\n";
}

} // namespace cuspill
