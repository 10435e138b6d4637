#include "cli/OptionTable.h"
#include "tests/support/Snippets.h"

namespace cuspill::test {
namespace {

class Verbose : public testing::Test {
protected:
  Verbose() {
    sandbox.write("size.h", "constexpr int size = 4;\n");
    sandbox.write("k.cu", "#include \"size.h\"\n__global__ void k(int *p) { p[0] = size; }\n");
  }
  std::string log(const std::string &arguments = "") const {
    return sandbox.check("k.cu --arch 90 --verbose " + arguments).err;
  }

  Sandbox sandbox;
};

TEST_F(Verbose, LogsTheCommandsThePhasesAndTheWorkerAndChangesNoResult) {
  const Result verbose = sandbox.check("k.cu --arch 90 --verbose --no-cache");
  for (const char *line :
       {"nvcc -ptx", "ptxas -v", "ended with status 0", "selection took",
        "compiling k.cu for sm_90 took", "analysis took", "checks took", "rendering took"})
    EXPECT_THAT(verbose.err, HasSubstr(line));
  EXPECT_THAT(verbose.err, testing::ContainsRegex("worker [0-9]+: .* took"));
  const Result quiet = sandbox.check("k.cu --arch 90 --no-cache");
  EXPECT_EQ(quiet.err, "");
  EXPECT_EQ(quiet.out, verbose.out);
}

TEST_F(Verbose, SaysWhyEachCacheMissed) {
  const auto bothMiss = [](const std::string &reason) {
    return AllOf(HasSubstr("compile cache miss: k.cu for sm_90: " + reason),
                 HasSubstr("estimate cache miss: k.cu for sm_90: " + reason));
  };
  EXPECT_THAT(log(),
              HasSubstr("compile cache miss: k.cu for sm_90: the cache has no compile of it"));
  EXPECT_THAT(log(), AllOf(HasSubstr("compile cache hit"), HasSubstr("estimate cache hit"),
                           Not(HasSubstr("cache miss"))));
  sandbox.edit("size.h", "4", "5");
  EXPECT_THAT(log(), bothMiss("size.h has changed"));
  sandbox.edit("k.cu", "p[0]", "p[1]");
  EXPECT_THAT(log(), bothMiss("the source has changed"));
  EXPECT_THAT(log("-- -DNEW"), HasSubstr("its last compile lacked --define-macro=NEW"));
  EXPECT_THAT(log("--no-cache"), bothMiss("the cache is off"));
}

TEST_F(Verbose, EveryCommandTakesIt) {
  for (const CommandName &command : commandNames()) {
    const Result result =
        sandbox.cuspill(command.name.str() + " --verbose" +
                        (command.command == Command::Launch ? " true" : " -j1 k.cu --arch 90") +
                        (command.command == Command::Diff ? " k.cu" : "") +
                        (command.command == Command::Baseline ? " -o base.yaml" : "") +
                        (command.command == Command::Bisect ? " --good HEAD --kernel k" : ""));
    EXPECT_THAT(result.err, HasSubstr("the whole command took")) << command.name.str();
  }
}

// A CI job builds cuspill again, which changes the executable's time and nothing else.
TEST_F(Verbose, BothCachesFollowTheBuildIdAndNotTheExecutablesTime) {
  sandbox.shell(
      R"(mkdir -p .own/bin; cp "$CUSPILL" .own/bin; ln -s "${CUSPILL%/*}/../share" .own/share)");
  const std::string check = ".own/bin/cuspill check k.cu --arch 90 --verbose 2>&1";
  const std::string id =
      StringRef(sandbox.shell(check)).split(", build ").second.take_front(16).str();
  EXPECT_THAT(sandbox.shell("touch -d tomorrow .own/bin/cuspill; " + check),
              AllOf(HasSubstr("compile cache hit"), HasSubstr("estimate cache hit")));
  sandbox.edit(".own/bin/cuspill", id, std::string(16, '0'));
  EXPECT_THAT(sandbox.shell(check),
              AllOf(HasSubstr("compile cache miss"), HasSubstr("estimate cache miss")));
}

TEST(BuildId, ChangesWithTheSourcesAndNotWithTheirFolderOrTime) {
  const auto idOf = [](StringRef folder, StringRef rule) {
    const Sandbox sandbox(folder);
    sandbox.write("analyzer/model/Kernel.h", "struct Kernel;");
    sandbox.write("checks/Rule.cpp", rule);
    sandbox.shell(formatted("'{0}' -DROOT=\"$PWD\" -DLLVM=22 -DOUTPUT=id.cpp -P '{1}'",
                            CUSPILL_CMAKE, sourcePath("cmake/BuildId.cmake")));
    return sandbox.read("id.cpp");
  };
  EXPECT_EQ(idOf("one", "int a;"), idOf("other", "int a;"));
  EXPECT_NE(idOf("one", "int a;"), idOf("one", "int b;"));
}

} // namespace
} // namespace cuspill::test
