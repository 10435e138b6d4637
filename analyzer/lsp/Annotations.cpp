#include "lsp/Annotations.h"

#include "lsp/Diagnostics.h"
#include "report/EditorText.h"

#include <llvm/ADT/StringExtras.h>

namespace cuspill::lsp {

json::Array codeLensesOf(const FileCheck &check) {
  json::Array lenses;
  for (const auto &[location, kernels] : definitionsIn(check.report, check.file))
    for (const std::string &label : kernelLabels(kernels))
      lenses.push_back(
          json::Object{{"range", rangeOf(location, check.report.sources)},
                       {"command", json::Object{{"title", printable(label)}, {"command", ""}}}});
  return lenses;
}

json::Array inlayHintsOf(const FileCheck &check) {
  json::Array hints;
  for (const auto &[location, kernels] : definitionsIn(check.report, check.file))
    hints.push_back(json::Object{
        {"position", rangeOf({location.file, location.line}, check.report.sources)["end"]},
        {"label", printable(llvm::join(kernelLabels(kernels), " | "))},
        {"paddingLeft", true}});
  return hints;
}

json::Value hoverOf(const FileCheck &check, unsigned line, unsigned character, bool markdown) {
  const Sources &sources = check.report.sources;
  const auto isHere = [&](const Location &location) {
    return location.file == check.file && location.line == line + 1 &&
           sources.utf16Column(location) <= character + 1 &&
           character + 1 <= sources.utf16Column(sources.endOfWord(location));
  };
  Strings lines = causeHover(check.report, isHere);
  for (const auto &[location, kernels] : definitionsIn(check.report, check.file))
    if (isHere(location))
      lines = kernelHover(kernels, check.file);
  if (lines.empty())
    return nullptr;
  const std::string text = printable(llvm::join(lines, "\n"));
  // In a fence that is longer than any run of backticks in it, names stay text.
  const std::string fence(3 + StringRef(text).count('`'), '`');
  return json::Object{
      {"contents",
       json::Object{{"kind", markdown ? "markdown" : "plaintext"},
                    {"value", markdown ? formatted("{0}text\n{1}\n{0}", fence, text) : text}}}};
}

} // namespace cuspill::lsp
