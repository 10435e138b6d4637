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
  const StringRef why =
      StringRef(help.markdown).split("## Why it matters\n\n").second.split("\n\n").first;
  help.description = help.title + ". " + replaceAll(replaceAll(why, "\n", " "), "`", "");
  return help;
}

} // namespace cuspill
