#include "checks/Rules.h"
#include "cli/Arguments.h"
#include "project/ConfigFile.h"
#include "project/Inputs.h"
#include "support/FileKinds.h"
#include "tests/support/Snippets.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace cuspill::test {
namespace {

Strings pages() {
  Strings files =
      filesUnder(sourcePath("docs"), [](StringRef path) { return path.ends_with(".md"); }).files;
  files.push_back(sourcePath("README.md"));
  return files;
}

Strings blocksIn(const std::string &page, StringRef language) {
  const std::string text = must(readBytes(page));
  const std::string fence = "```" + language.str() + "\n";
  Strings blocks;
  for (const StringRef rest : llvm::drop_begin(llvm::split(text, fence)))
    blocks.push_back(rest.split("```").first.str());
  return blocks;
}

/// Figures vary with the toolkit, and with them the width of columns and bars.
std::string wordsOnly(StringRef text) {
  std::string words;
  llvm::copy_if(text, std::back_inserter(words), [](char c) { return llvm::isAlpha(c); });
  return words;
}

TEST(Docs, EachSessionPrintsWhatItShows) {
  unsigned commands = 0;
  for (const std::string &page : pages()) {
    const Sandbox sandbox;
    sandbox.shell(formatted("cp -r '{0}' .", sourcePath("examples")));
    sandbox.commit();
    for (const std::string &block : blocksIn(page, "console")) {
      std::string output;
      for (StringRef line : linesOf(block))
        if (line.consume_front("$ ")) {
          output = wordsOnly(
              sandbox.shell(formatted("PATH=$(dirname $CUSPILL):$PATH; {0} || test $? = 1", line)));
          ++commands;
        } else {
          EXPECT_THAT(output, HasSubstr(wordsOnly(line))) << page << ": " << line.str();
        }
    }
  }
  EXPECT_GE(commands, 5U);
}

TEST(Docs, EachCommandLineParsesAndEachConfigurationReads) {
  const Sandbox sandbox;
  for (const std::string &page : pages()) {
    const std::string text = replaceAll(must(readBytes(page)), "\\\n", "");
    for (StringRef line : linesOf(text))
      if (line.consume_front("    cuspill ") && !line.contains("[PATH"))
        EXPECT_EQ(errorOf(parseArguments(wordsOf(line.split(" #").first))), "no error")
            << page << ": " << line.str();
    for (const std::string &block : blocksIn(page, "yaml"))
      if (block.starts_with("architectures:") || block.starts_with("build:")) {
        sandbox.write(configFileName, block);
        EXPECT_EQ(errorOf(readConfig(sandbox.path(configFileName), ruleNames())), "no error")
            << page;
      }
  }
}

TEST(Docs, EachLinkLeadsToAFileAndAHeading) {
  const llvm::Regex link(R"(\]\(([^):#]*)#?([^):]*)\))");
  for (const std::string &page : pages()) {
    const std::string text = must(readBytes(page));
    llvm::SmallVector<StringRef> match;
    for (StringRef rest = text; link.match(rest, &match);
         rest = rest.substr(match[0].end() - rest.begin())) {
      const std::string target = match[1].empty() ? page : joinPath(parentOf(page), match[1]);
      ASSERT_TRUE(exists(target)) << page << ": " << match[0].str();
      if (match[2].empty())
        continue;
      const std::string linked = must(readBytes(target));
      EXPECT_TRUE(llvm::any_of(linesOf(linked),
                               [&](StringRef line) {
                                 return line.starts_with("#") &&
                                        wordsOnly(line.lower()) == wordsOnly(match[2]);
                               }))
          << page << ": " << match[0].str();
    }
  }
}

} // namespace

} // namespace cuspill::test
