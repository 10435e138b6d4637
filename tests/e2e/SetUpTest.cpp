#include "checks/Rules.h"
#include "cli/OptionTable.h"
#include "project/ConfigFile.h"
#include "tests/support/Snippets.h"

namespace cuspill::test {
namespace {

TEST(Init, FindsTheBuildAndWritesAConfigurationThatWorks) {
  const Sandbox sandbox;
  sandbox.write("k.cu", "__global__ void k(int *p) { *p = VALUE; }");
  sandbox.write("host/compile_commands.json", "[]");
  sandbox.write(
      "out/a: #1/compile_commands.json",
      R"([{"directory": "../..", "file": "k.cu", "command": "nvcc -DVALUE=1 -arch=sm_80 -c k.cu"}])");
  EXPECT_THAT(sandbox.cuspill("init").out, HasSubstr("come from out/a: #1"));
  EXPECT_FALSE(sandbox.check("").target("k", "sm_80")["measured"].isNull());
  const Result again = sandbox.cuspill("init");
  EXPECT_EQ(again.status, 2);
  EXPECT_THAT(again.err, HasSubstr("is there already"));

  sandbox.shell("rm -r out .cuspill.yaml");
  EXPECT_THAT(sandbox.cuspill("init --arch 8.6 -- -DVALUE=(1,2)").out, HasSubstr("No build"));
  const Config config = must(readConfig(sandbox.path(configFileName), ruleNames()));
  EXPECT_THAT(config.flags, ElementsAre("-DVALUE=(1,2)"));
  EXPECT_THAT(namesOf(config.architectures), ElementsAre("sm_86"));
}

TEST(Toolkits, OneThatPipInstalledIsFoundThoughItIsNotOnThePath) {
  Sandbox sandbox;
  const std::string folder = "venv/lib/python3.12/site-packages/nvidia/cu13/bin";
  sandbox.shell(formatted("mkdir -p {0} && mv '{1}' {0}/nvcc", folder, sandbox.wrapNvcc("")));
  sandbox.environment = {{"VIRTUAL_ENV", sandbox.path("venv")},
                         {"PATH", "/usr/bin:/bin"},
                         {"CUDA_HOME", std::nullopt},
                         {"CUDA_PATH", std::nullopt}};
  EXPECT_THAT(sandbox.cuspill("doctor --no-cache").out, HasSubstr(folder + "/nvcc"));
}

TEST(Help, NamesEveryCommandAndOptionWithinAHundredColumns) {
  const Sandbox sandbox;
  const std::string help = sandbox.cuspill("--help").out;
  for (const CommandName &command : commandNames())
    EXPECT_THAT(help, HasSubstr("  " + command.name.str()));
  for (const Option &option : commandOptions())
    EXPECT_THAT(help, HasSubstr("  " + option.name.str()));
  EXPECT_THAT(linesOf(help), Each(SizeIs(testing::Le(100))));
  EXPECT_THAT(sandbox.cuspill("suggest --help").out,
              AllOf(HasSubstr("--apply"), HasSubstr("Examples:"), Not(HasSubstr("--shard"))));
}

TEST(Completion, BashCompletesCommandsOptionsAndValues) {
  const Sandbox sandbox;
  sandbox.shell("$CUSPILL completion bash > script; shellcheck -s bash script");
  const auto completed = [&](StringRef line) {
    return wordsOf(sandbox.shell(formatted(
        R"(. ./script; COMP_WORDS=(cuspill {0}); COMP_CWORD={1}; _cuspill || true; echo "${{COMPREPLY[@]}")",
        line, wordsOf(line).size())));
  };
  EXPECT_THAT(completed("su"), ElementsAre("suggest"));
  EXPECT_THAT(completed("suggest --a"), ElementsAre("--arch", "--apply"));
  EXPECT_THAT(completed("check k.cu --format s"), ElementsAre("sarif"));
  EXPECT_THAT(completed("check k"), IsEmpty()); // left to the shell's files
}

TEST(Schema, AcceptsWhatTheReaderAcceptsAndNoMore) {
  Strings accepted{
      "{}",
      R"({"build": "out", "baseline": "k.yaml", "exclude": "x", "flags": ["-O3"], "remove-flags": "-G"})",
      R"({"architectures": [90, 8.6, "SM_90a", "sm_120f"]})",
      R"({"architectures": "80, 90"})",
      R"({"checks": {"cuspill-*": false}})",
      R"({"thresholds": {"spill-bytes": 0, "local-bytes": 1, "registers": 2, "cause-percent": 3, "cliff-registers": 4, "growth-percent": 5}})",
      R"({"tolerances": {"spill-bytes": 0, "stack-bytes": 8, "occupancy": 1}})",
      R"({"kernels": [{"match": "k", "block-size": [32, 64], "tolerances": {"occupancy": 1},
        "budget": {"registers": 1, "spill-bytes": 0, "stack-bytes": 0, "shared-bytes": 0, "occupancy": 50}}]})"};
  for (const std::string &check : ruleNames())
    accepted.push_back(formatted(R"({{"checks": {{"{0}": "note"}})", check));
  const Strings rejected{R"({"architecture": 90})",
                         R"({"architectures": "hopper"})",
                         R"({"checks": {"cuspill-spill": "off"}})",
                         R"({"checks": {"cuspill-local-array": "loud"}})",
                         R"({"thresholds": {"registers": -1}})",
                         R"({"kernels": [{"block-size": 32}]})",
                         R"({"kernels": [{"match": "k", "block-size": 0}]})"};
  const std::string script = "new (require(process.argv[1]))().validate(require(process.argv[2]), "
                             "require('./config.json'))";
  const Sandbox sandbox;
  for (const std::string &text : llvm::concat<const std::string>(accepted, rejected)) {
    sandbox.write("config.json", text);
    const ProcessOutput validator =
        runIn(sandbox, {testTool("bin/node"), "-p", script, testTool("node_modules/ajv"),
                        sourcePath("integration/cuspill.schema.json")});
    const bool valid = llvm::is_contained(accepted, text);
    EXPECT_EQ(validator.out, valid ? "true\n" : "false\n") << text << validator.err;
    EXPECT_EQ(errorOf(readConfig(sandbox.path("config.json"), ruleNames())) == "no error", valid)
        << text;
  }
}

TEST(Install, TheTreeCanBeMovedAndNamesNothingOfTheBuild) {
  const Sandbox sandbox;
  sandbox.write("k.cu", "#include <omp.h>\n" + caseText("local_array.cu"));
  sandbox.write(
      "CMakeLists.txt",
      "cmake_minimum_required(VERSION 3.22)\nproject(p NONE)\nfind_package(cuspill REQUIRED)\n");
  sandbox.shell(formatted("'{0}' --install '{1}' --prefix first; mv first 'moved é'", CUSPILL_CMAKE,
                          CUSPILL_BINARY_DIR));
  EXPECT_THAT(sandbox.shell("'moved é/bin/cuspill' check k.cu --arch 90"),
              HasSubstr("'bins' lives in local memory"));
  EXPECT_THAT(sandbox.shell("'moved é/bin/cuspill-tidy' k.cu -- -arch=sm_90"),
              HasSubstr("[cuspill-local-array]"));
  EXPECT_THAT(sandbox.shell("'moved é/bin/cuspill' doctor"),
              HasSubstr("moved é/share/cuspill/clang"));
  sandbox.shell(
      formatted("'{0}' -B out '-DCMAKE_PREFIX_PATH={1}'", CUSPILL_CMAKE, sandbox.path("moved é")));
  EXPECT_EQ(sandbox.shell(formatted("grep -rlF '{0}/' 'moved é' || true; find 'moved é' -type l",
                                    CUSPILL_BINARY_DIR)),
            "");
}

} // namespace

} // namespace cuspill::test
