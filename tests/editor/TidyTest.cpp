#include "checks/Rules.h"
#include "tests/editor/Sources.h"
#include "tests/support/Snippets.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace cuspill::test {
namespace {

std::string llvmTool(StringRef name) {
  return joinPath(parentOf(toolFrom("CUSPILL_TEST_CLANG")), name);
}
std::string dropIn() { return executable() + "-tidy"; }

/// "file:line:column: message [check]" for each warning or error.
Strings findingsIn(StringRef output, const Sandbox &sandbox) {
  const llvm::Regex finding("^([^ ]+:[0-9]+:[0-9]+: )(warning|error): (.*)$");
  Strings found;
  for (const StringRef line : linesOf(output))
    if (llvm::SmallVector<StringRef> parts; finding.match(line, &parts))
      found.push_back(relativeTo(parts[1], sandbox.path()) + parts[3].str());
  llvm::sort(found);
  return found;
}

/// The same from cuspill's JSON, which keeps each check as clang-tidy does.
Strings findingsOf(const Result &result) {
  Strings found;
  for (const Json &each : result.json()["findings"].items())
    if (each["level"].text() != "note")
      found.push_back(formatted("{0}:{1}:{2}: {3} [{4}]", each["file"].text(),
                                each["line"].number(), each["column"].number(),
                                each["message"].text(), each["check"].text()));
  llvm::sort(found);
  return found;
}

class Tidy : public testing::Test {
protected:
  /// As CMake writes an nvcc command, which Clang cannot read.
  void build(const Strings &files, StringRef flags = "") const {
    sandbox.write("build/flags.rsp", "-I../include -DSIZE=16");
    Strings entries;
    for (const std::string &file : files)
      entries.push_back(replaceAll(
          replaceAll(
              R"({"directory": "BUILD", "file": "../FILE", "command": "nvcc -forward-unknown-to-host-compiler )"
              R"(--options-file flags.rsp --generate-code=arch=compute_90,code=[sm_90] -use_fast_math )" +
                  flags.str() + R"( -x cu -c ../FILE -o FILE.o"})",
              "FILE", file),
          "BUILD", sandbox.path("build")));
    sandbox.write("build/compile_commands.json", "[" + llvm::join(entries, ",") + "]");
    sandbox.shell("git init -q .");
  }

  ProcessOutput tidy(StringRef arguments, const std::string &program = dropIn()) const {
    Strings command{program};
    llvm::append_range(command, wordsOf(arguments));
    return runIn(sandbox, command);
  }

  Strings findings(StringRef arguments) const {
    const ProcessOutput output = tidy(arguments);
    EXPECT_EQ(output.status, 0) << output.out << output.err;
    EXPECT_THAT(output.out, Not(HasSubstr("unknown-cuda-version")));
    return findingsIn(output.out, sandbox);
  }

  Sandbox sandbox;
};

TEST_F(Tidy, StockClangTidyLoadsTheModule) {
  const std::string load =
      "--load=" + resolvePath("../lib/libcuspill-tidy.so", parentOf(executable()));
  const std::string listing = tidy(load + " --list-checks", llvmTool("clang-tidy")).out;
  for (const std::string &check : ruleNames())
    EXPECT_THAT(listing, HasSubstr(check));

  sandbox.write("k.cu", replaceAll(indexed, "16", "SIZE"));
  build({"k.cu"});
  sandbox.shell("mkdir clang");
  ASSERT_EQ(sandbox.cuspill("compdb -p build -o clang/compile_commands.json").status, 0);
  const ProcessOutput output =
      tidy(load + " -p clang k.cu --warnings-as-errors=cuspill-*", llvmTool("clang-tidy"));
  EXPECT_EQ(output.status, 1);
  EXPECT_THAT(
      findingsIn(output.out, sandbox),
      ElementsAre("k.cu:2:7: 'bins' is estimated to live in local memory in 'k': 64 bytes per "
                  "thread on sm_90 [cuspill-local-array,-warnings-as-errors]"));
}

TEST_F(Tidy, ReportsWhatTheCommandLineReports) {
  const Strings files{"call.cu", "local_array.cu", "occupancy.cu", "unroll.cu"};
  for (const std::string &file : files)
    sandbox.write(file, caseText(file));
  build(files);
  const std::string selection = "-p build " + llvm::join(files, " ");
  const Strings estimates = findings(selection);
  EXPECT_THAT(estimates, AllOf(SizeIs(testing::Ge(5U)), Each(HasSubstr("estimated"))));
  EXPECT_EQ(estimates, findingsOf(sandbox.check("--estimate-only " + selection)));

  const Strings measurements =
      findings(selection + " '--config={CheckOptions: {cuspill.Measure: true}}'");
  EXPECT_THAT(measurements, Contains(HasSubstr("'ring<80>' cannot start")));
  EXPECT_EQ(measurements, findingsOf(sandbox.check("--no-cache " + selection)));
}

TEST_F(Tidy, SaysNothingOfACleanFile) {
  sandbox.write("k.cu", "__global__ void k(int *p) { *p = 1; }\n");
  const ProcessOutput output = tidy("k.cu -- -arch=sm_90");
  EXPECT_EQ(output.out + output.err, "");
}

TEST_F(Tidy, UsesACachedMeasurementOnlyWhileItIsValid) {
  sandbox.write("k.cu", indexed);
  build({"k.cu"});
  sandbox.cuspill("check k.cu");
  EXPECT_THAT(findings("k.cu"), ElementsAre(HasSubstr("'bins' lives in local memory")));
  sandbox.edit("k.cu", "16", "20");
  EXPECT_THAT(findings("k.cu"), ElementsAre(AllOf(HasSubstr("estimated"), HasSubstr("80 bytes"))));
}

TEST_F(Tidy, SelectionOptionsNolintAndTheUsersOwnChecks) {
  sandbox.write("k.cu", indexed + std::string("int *none() { return 0; }\n"));
  sandbox.write("host.cpp", "int *nothing() { return 0; }\n");
  build({"k.cu"});
  sandbox.edit("build/compile_commands.json", "[{",
               R"([{"directory": ")" + sandbox.path() +
                   R"(", "file": "host.cpp", "command": "g++ -c host.cpp"}, {)");
  sandbox.write(".clang-tidy", "Checks: -*,modernize-use-nullptr,cuspill-local-array\n"
                               "CheckOptions: {cuspill.Architectures: sm_86}");
  EXPECT_THAT(findings("-p build k.cu host.cpp"),
              ElementsAre(HasSubstr("host.cpp:1"), HasSubstr("on sm_86 [cuspill-local-array]"),
                          HasSubstr("k.cu:6:22: use nullptr")));
  EXPECT_THAT(findings("-p build k.cu --checks=-cuspill-*"), ElementsAre(HasSubstr("nullptr")));
  sandbox.write(".clang-tidy", "CheckOptions: {cuspill-local-array.LocalBytes: 65}");
  EXPECT_THAT(findings("-p build k.cu"), IsEmpty());
  sandbox.write(".clang-tidy", "CheckOptions: {cuspill.LocalBytes: many}");
  EXPECT_THAT(tidy("-p build k.cu").out, HasSubstr("error: the option LocalBytes is 'many'"));
  sandbox.write(".clang-tidy", "");
  sandbox.edit("k.cu", "= {};", "= {}; // NOLINT(cuspill-local-array)");
  EXPECT_THAT(findings("-p build k.cu"), IsEmpty());
}

TEST_F(Tidy, ExportsAndAppliesAFixThatPtxasConfirms) {
  sandbox.write("k.cu", copied);
  EXPECT_THAT(findings("k.cu --export-fixes=fixes.yaml -- -arch=sm_90 --use_fast_math"),
              ElementsAre(HasSubstr("[cuspill-parameter-copy]")));
  EXPECT_THAT(sandbox.read("fixes.yaml"), HasSubstr("ReplacementText: 'const __grid_constant__ '"));
  tidy("k.cu --fix -- -arch=sm_90");
  EXPECT_THAT(sandbox.read("k.cu"), HasSubstr("k(const __grid_constant__ Table table,"));
  EXPECT_EQ(sandbox.check("k.cu --arch 90").target("k")["measured"]["stack_bytes"].number(), 0);
}

TEST_F(Tidy, AppliesNoFixThatBreaksTheBuild) {
  const std::string source = std::string(copied) + R"(
    #ifndef __CUDA_ARCH__
    __global__ void k(Table, float *);
    #endif)";
  sandbox.write("k.cu", source);
  EXPECT_THAT(findings("k.cu --fix -- -arch=sm_90"),
              ElementsAre(HasSubstr("[cuspill-parameter-copy]")));
  EXPECT_EQ(sandbox.read("k.cu"), source);
}

TEST_F(Tidy, WorksOnAHeaderAndUnderRunClangTidy) {
  sandbox.write("include/k.cuh", "template <int N> " + replaceAll(indexed, "16", "N"));
  sandbox.write("a.cu", "#include <k.cuh>\ntemplate __global__ void k<SIZE>(int *);\n");
  build({"a.cu"});
  const auto expected =
      ElementsAre(AllOf(HasSubstr("include/k.cuh:2:7: 'bins'"), HasSubstr("k<16>")));
  EXPECT_THAT(findings("include/k.cuh"), expected);
  const ProcessOutput output = runIn(sandbox, {testTool("bin/python3"), llvmTool("run-clang-tidy"),
                                               "-clang-tidy-binary", dropIn(), "-p", "build"});
  EXPECT_EQ(output.status, 0) << output.err;
  EXPECT_THAT(findingsIn(output.out, sandbox), expected);
  EXPECT_EQ(sandbox.shell("ls -A $TMPDIR"), "");
}

TEST_F(Tidy, FailsLoudlyWithoutItsModuleOrAnAnalysis) {
  sandbox.write("k.cu", indexed);
  sandbox.shell("mkdir bin; cp '" + dropIn() + "' bin");
  const ProcessOutput alone = tidy("k.cu", sandbox.path("bin/cuspill-tidy"));
  EXPECT_EQ(alone.status, 2);
  EXPECT_THAT(alone.err, HasSubstr("does not load cuspill's module"));
  const ProcessOutput unknown = tidy("k.cu -- -arch=sm_91");
  EXPECT_EQ(unknown.status, 2);
  EXPECT_THAT(unknown.err, AllOf(HasSubstr("has no sm_91"), Not(HasSubstr("\x1b"))));
}

TEST_F(Tidy, ClangdReadsTheTranslatedDatabase) {
  sandbox.write("k.cu", "#include <cuda_fp16.h>\nstatic_assert(__CUDA_ARCH__ == 900);\n" +
                            replaceAll(indexed, "16", "SIZE") +
                            "void host(int *p) { k<<<1, 32>>>(p); }\n");
  build({"k.cu"});
  const std::string check = "--check=k.cu --check-locations=false --compile-commands-dir=";
  EXPECT_NE(tidy(check + "build", llvmTool("clangd")).status, 0);
  EXPECT_EQ(sandbox.cuspill("compdb -p build -o build/compile_commands.json").status, 2);
  ASSERT_EQ(sandbox.cuspill("compdb -p build -o compile_commands.json").status, 0);
  const ProcessOutput translated = tidy(check + ".", llvmTool("clangd"));
  EXPECT_EQ(translated.status, 0) << translated.err;
  // It now lies where cuspill looks first, and must lead back to the real compile.
  EXPECT_THAT(sandbox.check("k.cu").checks(), ElementsAre("cuspill-local-array"));
}

TEST_F(Tidy, ExtraAndRemovedArgumentsReachTheAnalysis) {
  sandbox.write("k.cpp", formatted("#if FIRST && LAST && SIZE == 16 && !defined(GONE) && "
                                   "!defined(DROPPED)\n{0}#endif\n",
                                   indexed));
  build({"k.cpp"}, "-DGONE -DDROPPED -DLAST=0");
  sandbox.write(".clang-tidy", "Checks: -*,cuspill-*\nExtraArgsBefore: [-DFIRST, -DSIZE=1]\n"
                               "ExtraArgs: [-DLAST=1]\nRemovedArgs: [-DDROPPED]\n");
  EXPECT_THAT(findings("-p build --removed-arg=-DGONE k.cpp"),
              ElementsAre(HasSubstr("k.cpp:3:7: 'bins'")));
}

} // namespace
} // namespace cuspill::test
