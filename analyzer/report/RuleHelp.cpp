#include "report/RuleHelp.h"

#include "report/Embedded.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace cuspill {
namespace {

std::string withoutLinks(std::string text) {
  const llvm::Regex link(R"(\[([^][]+)\]\([^)]*\.md(#[^)]*)?\))");
  while (link.match(text))
    text = link.sub("\\1", text);
  return text;
}

} // namespace

RuleHelp helpFor(const Rule &rule) {
  const StringRef page = embeddedFile(rule.name.str() + ".md");
  RuleHelp help{.title = rule.summary.str(),
                .markdown = withoutLinks(page.split('\n').second.trim().str())};
  if (!rule.summary.starts_with("ptxas"))
    help.title.front() = llvm::toUpper(help.title.front());
  help.description = help.title + ".";
  for (const StringRef paragraph : llvm::split(help.markdown, "\n\n"))
    if (!paragraph.starts_with('#') && !paragraph.starts_with('|')) {
      help.description += " " + replaceAll(replaceAll(paragraph, "\n", " "), "`", "");
      break;
    }
  return help;
}

} // namespace cuspill
