#include "support/SourceSummary.h"
#include "tests/support/Sandbox.h"

namespace cuspill::test {

namespace {

Strings includesIn(StringRef text) {
  Strings found;
  for (const IncludeLine &include : includeLinesIn(text))
    found.push_back(
        formatted("{0}:{1}{2}", include.line, include.quoted ? "\"" : "", include.name));
  return found;
}

TEST(IncludeLines, AreFoundInEveryBranchAndAfterACommentOrAContinuation) {
  EXPECT_THAT(
      includesIn("\xEF\xBB\xBF#include <a.h>\r\n#if 0\n  # /* x */ include \"b c.h\"\n#endif\n"
                 "/* y */ #include_next \\\n<d/e.h>\n#include HEADER"),
      ElementsAre("1:a.h", "3:\"b c.h", "5:d/e.h", "7:"));
}

TEST(IncludeLines, AreNotFoundInACommentOrARawString) {
  EXPECT_THAT(
      includesIn("/*\n#include <a.h>\n*/\nauto s = R\"(\n#include <b.h>\n)\";\n#include <c.h>\n"),
      ElementsAre("7:c.h"));
}

TEST(IncludeLines, HasIncludeIsAProbe) {
  const Sandbox sandbox;
  sandbox.write("a.h",
                "#if __has_include(<x/y.h>) || __has_include_next( \"z.h\" )\nint a;\n#endif\n"
                "#define HAS(name) __has_include(name)\n// __has_include(<no.h>)\n");
  EXPECT_THAT(summaryOfSource(sandbox.path("a.h"))->probed, ElementsAre("x/y.h", "z.h", ""));
}

TEST(IncludeLines, AMacroThatWrapsHasIncludeIsAProbeToo) {
  const Sandbox sandbox;
  sandbox.write("a.h", "#define LIB_HAS_INCLUDE(x) __has_include(x)\n"
                       "#if LIB_HAS_INCLUDE(<version>) && LIB_HAS_INCLUDE(NAME)\nint a;\n#endif\n");
  EXPECT_THAT(summaryOfSource(sandbox.path("a.h"))->probed, ElementsAre("version", ""));
}

} // namespace

} // namespace cuspill::test
