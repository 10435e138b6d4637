#include "tests/support/Oracle.h"
#include "tests/support/Snippets.h"

namespace cuspill::test {
namespace {

/// What must not depend on how a file was saved or where it lies.
Strings essenceOf(const Result &result) {
  EXPECT_THAT(result.json()["problems"].texts("message"), IsEmpty());
  Strings lines;
  for (const Json &finding : result.json()["findings"].items())
    lines.push_back(formatted("{0}: {1}: {2}", finding["line"].number(), finding["message"].text(),
                              listed(finding["notes"].texts("message"))));
  for (const Row &row : reportedRows(result, "sm_90"))
    lines.push_back(formatted("{0}", llvm::iterator_range(row)));
  return lines;
}

class OrdinaryFiles : public testing::Test {
protected:
  void SetUp() override {
    sandbox.write("clean/k.cu", source);
    clean = essenceOf(sandbox.check("k.cu --arch 90", "clean"));
    ASSERT_THAT(clean, Contains(HasSubstr("'bins'")));
  }

  const std::string source = caseText("local_array.cu");
  Sandbox sandbox;
  Strings clean;
};

TEST_F(OrdinaryFiles, SourcesAsEditorsSaveThem) {
  for (const std::string &text : {byteOrderMark.str() + replaceAll(source, "\n", "\r\n"),
                                  replaceAll(source, "// Where", "// caf\xE9"),
                                  StringRef(replaceAll(source, "  ", "\t")).rtrim().str()}) {
    sandbox.write("k.cu", text);
    EXPECT_EQ(essenceOf(sandbox.check("k.cu --arch 90")), clean);
  }
}

TEST_F(OrdinaryFiles, OddPathsLinksAndAnotherLocale) {
  sandbox.write("my données/noyau é.cu", source);
  sandbox.shell("ln -s 'my données' linked; ln -s 'my données/noyau é.cu' alias.cu");
  sandbox.environment["LC_ALL"] = "de_DE.ISO-8859-1";
  for (const char *path : {"'my données/noyau é.cu'", "linked", "alias.cu"})
    EXPECT_EQ(essenceOf(sandbox.check(formatted("{0} --arch 9.0", path))), clean) << path;
}

TEST_F(OrdinaryFiles, SpillLinesNameTheirFileAsItIsCalled) {
  for (const std::string file : {"données/noyau é.cu", R"(a\101/k.cu)"}) {
    sandbox.write("spills/" + file, caseText("unroll.cu"));
    const Json notes =
        sandbox.check("--arch 90", "spills").finding("cuspill-register-spill")["notes"];
    EXPECT_THAT(notes.texts("message"), Contains(HasSubstr("spill stores and loads")));
    EXPECT_THAT(notes.texts("file"), Each(file));
    sandbox.shell("rm -r spills");
  }
}

TEST_F(OrdinaryFiles, PathsThatNvccWouldGarbleOrRunStayText) {
  for (const std::string name :
       {"Bob's, new", "cost$HOME", "$(touch ran)", "`touch ran`", R"(back\$slash\)"}) {
    sandbox.write(name + "/first/k.cuh", "#include <next.h> " + source);
    sandbox.write(name + "/second/k.cuh", "#error the first folder comes first\n");
    sandbox.write(name + "/system/next.h", "");
    sandbox.write(name + "/early.h",
                  "__device__ inline dim3 needsTheRuntimeBefore() { return 1; }\n");
    sandbox.write(formatted("{0}/{0}.cu", name), "#include <k.cuh>\n");
    const Result result =
        sandbox.check(". --arch 90 -- -Ifirst,second -isystem system -include early.h", name);
    EXPECT_EQ(essenceOf(result), clean) << name;
    EXPECT_EQ(result.finding("cuspill-local-array")["file"].text(), "first/k.cuh");
  }
  sandbox.write(R"(";touch ran;".cu)", source);
  EXPECT_THAT(sandbox.check(R"('";touch ran;".cu' --arch 90)").err, HasSubstr("double quote"));
  EXPECT_EQ(sandbox.shell("find . -name ran"), "");
}

TEST_F(OrdinaryFiles, DatabasesAndConfigurationsAsToolsAndPeopleWriteThem) {
  sandbox.write("src/k.cpp", source);
  for (
      const std::string &entry : Strings{
          R"("directory": ".", "file": "../src/k.cpp", "command": "nvcc -x cu -c \"../src/k.cpp\"")",
          R"("directory": "../src", "file": "./k.cpp", "arguments": ["ccache", "nvcc", "--x=cu", "-c", "k.cpp"])"})
    for (const char *config : {"architectures: SM_90", "\xEF\xBB\xBF"
                                                       "architectures:\r\n  - 9.0 # caf\xE9\r\n"}) {
      sandbox.write("build/compile_commands.json",
                    byteOrderMark.str() + "[\r\n{" + entry + "}]\r\n");
      sandbox.write(".cuspill.yaml", config);
      EXPECT_EQ(essenceOf(sandbox.check("-p build")), clean) << entry << config;
    }
}

TEST_F(OrdinaryFiles, AnEscapeInANameOrALineNeverReachesTheTerminal) {
  sandbox.write("red\x1b[31m.cu", replaceAll(source, "= {};", "= {}; // \x1b]0;title\x07"));
  for (const char *command : {"check", "explain", "suggest"}) {
    const Result result = sandbox.cuspill(formatted("{0} --arch 90 'red\x1b[31m.cu'", command));
    EXPECT_THAT(result.out, HasSubstr("bins")) << command << result.err;
    EXPECT_THAT(result.out + result.err, Not(HasSubstr("\x1b"))) << command;
  }
}

} // namespace

} // namespace cuspill::test
